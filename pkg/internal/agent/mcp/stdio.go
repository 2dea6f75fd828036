package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// stdio stands between the streams and the SDK, which by itself ends at a line that is no valid message,
// and at the end of the input drops the replies that are still due.
type stdio struct {
	out   io.Writer
	mutex sync.Mutex
	due   map[any]bool
	// allowsBatches is set if the client speaks one of the two protocols that have them.
	allowsBatches bool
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

func (s *stdio) forward(in io.Reader, server io.Writer) (err error) {
	for lines := bufio.NewReader(in); err == nil; {
		var line []byte
		var isTooLong bool
		line, isTooLong, err = readLine(lines)
		switch line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); {
		case isTooLong:
			s.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than the limit of %d MB", sdk.DefaultMaxLineLength>>20))
		case len(line) == 0:
		case !json.Valid(line):
			s.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
		case s.admit(line):
			if _, err := server.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	for deadline := time.Now().Add(time.Minute); s.isBusy() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	return err
}

// errEndless ends the server, since a stream without line ends is not MCP.
var errEndless = fmt.Errorf("a message is far larger than the limit of %d MB", sdk.DefaultMaxLineLength>>20)

// readLine reads to the end of a line, and keeps no more of it than the SDK takes.
func readLine(in *bufio.Reader) (line []byte, isTooLong bool, err error) {
	for length, isPart := 0, true; isPart && err == nil; {
		var part []byte
		part, isPart, err = in.ReadLine()
		if length += len(part); length > 8*sdk.DefaultMaxLineLength {
			return nil, true, errEndless
		}
		if isTooLong = length >= sdk.DefaultMaxLineLength; !isTooLong {
			line = append(line, part...)
		}
	}
	return line, isTooLong, err
}

// admit reports whether some JSON is a message that the SDK takes, and answers it with an error if not.
func (s *stdio) admit(line []byte) bool {
	e := envelopeOf(line)
	if err := s.check(line); err != nil {
		s.refuse(e.ID, jsonrpc.CodeInvalidRequest, "invalid request: "+err.Error())
		return false
	}
	if e.Method == "initialize" {
		var request struct {
			Params struct{ ProtocolVersion string }
		}
		_ = json.Unmarshal(line, &request)
		s.allowsBatches = slices.Contains([]string{"2024-11-05", "2025-03-26"}, request.Params.ProtocolVersion)
	}
	if e.Method != "" && e.Method != "subscriptions/listen" { // whose reply comes only at the end
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.due[e.ID] = true
	}
	return true
}

func (s *stdio) check(line []byte) error {
	messages := []json.RawMessage{line}
	if line[0] == '[' {
		messages = nil
		if _ = json.Unmarshal(line, &messages); !s.allowsBatches || len(messages) == 0 {
			return errors.New("send one message on a line, and no batch")
		}
	}
	isUsed := map[jsonrpc.ID]bool{}
	for _, raw := range messages {
		message, err := jsonrpc.DecodeMessage(raw)
		switch message := message.(type) {
		case *jsonrpc.Request:
			if isUsed[message.ID] {
				return errors.New("each message of a batch needs its own id")
			}
			isUsed[message.ID] = true
		case *jsonrpc.Response:
			if message.Result == nil && message.Error == nil {
				return errors.New("it has no method")
			}
		default:
			return err
		}
	}
	return nil
}

// refuse sends an error. Unlike Write it leaves a request with the same id due.
func (s *stdio) refuse(id any, code int, message string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_ = json.NewEncoder(s.out).Encode(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": code, "message": message}})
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
