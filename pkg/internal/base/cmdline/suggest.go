package cmdline

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/base/fuzzy"
)

// SuggestFlag adds to the error for an unknown flag the flags that it may mean. It returns other errors as they are.
func SuggestFlag(err error, flags *pflag.FlagSet) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	wrong := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" { // as in -limit
		wrong, _, _ = strings.Cut(letters, "=")
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if near := fuzzy.SuggestWord(wrong, names); len(near) > 0 {
		return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(near, " or --"))
	}
	return err
}
