package cmdline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Choice is the value of a flag that takes one of a few words.
type Choice struct {
	Value *string
	Words []string
}

func (c *Choice) String() string { return *c.Value }

// Type implements pflag.Value.
func (c *Choice) Type() string { return "string" }

// Completions lists the words, for the shell.
func (c *Choice) Completions() []string { return c.Words }

// Set implements pflag.Value.
func (c *Choice) Set(word string) error {
	if !slices.Contains(c.Words, word) {
		return fmt.Errorf("expected one of %s", strings.Join(c.Words, ", "))
	}
	*c.Value = word
	return nil
}

// Date is the value of a flag that takes a day in UTC.
type Date time.Time

func (d *Date) String() string {
	if time.Time(*d).IsZero() {
		return ""
	}
	return time.Time(*d).Format(time.DateOnly)
}

// Type implements pflag.Value.
func (d *Date) Type() string { return "date" }

// Set implements pflag.Value.
func (d *Date) Set(text string) error {
	day, err := time.Parse(time.DateOnly, text)
	if *d = Date(day); err != nil {
		return errors.New("expected a date as YYYY-MM-DD")
	}
	return nil
}
