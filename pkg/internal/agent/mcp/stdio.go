package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// stdio stands between the streams and the SDK, which by itself ends at a line that is not JSON,
// and at the end of the input drops the replies that are still due.
type stdio struct {
	out   io.Writer
	mutex sync.Mutex
	due   map[any]bool
}

// Stdio returns the transport for a pair of streams.
func Stdio(in io.Reader, out io.Writer) sdk.Transport {
	s := &stdio{out: out, due: map[any]bool{}}
	reader, writer := io.Pipe()
	go func() { _ = writer.CloseWithError(s.forward(in, writer)) }()
	return &sdk.IOTransport{Reader: reader, Writer: s}
}

// envelope tells a request, which has both, from a reply or a notification.
type envelope struct {
	ID     any
	Method string
}

func envelopeOf(message []byte) (e envelope) {
	_ = json.Unmarshal(message, &e)
	switch e.ID.(type) {
	case string, float64:
		return e
	}
	return envelope{}
}

func (s *stdio) forward(in io.Reader, server io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, sdk.DefaultMaxLineLength)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		} else if !json.Valid(line) {
			_, _ = s.Write([]byte(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"the line is not JSON"}}` + "\n"))
			continue
		}
		if e := envelopeOf(line); e.Method != "" && e.Method != "subscriptions/listen" { // whose reply comes only at the end
			s.mutex.Lock()
			s.due[e.ID] = true
			s.mutex.Unlock()
		}
		if _, err := server.Write(append(bytes.Clone(line), '\n')); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(time.Minute); s.isBusy() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a message is larger than the limit of %d MB", sdk.DefaultMaxLineLength>>20)
	}
	return lines.Err()
}

func (s *stdio) isBusy() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.due) > 0
}

// Write takes one whole message.
func (s *stdio) Write(message []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if e := envelopeOf(message); e.Method == "" {
		delete(s.due, e.ID)
	}
	return s.out.Write(message)
}

// Close leaves the stream to the process.
func (s *stdio) Close() error { return nil }
