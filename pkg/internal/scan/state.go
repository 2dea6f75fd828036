package scan

import (
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/base/growfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/infer"
)

// state is what inference has left for its next run. The index holds its size and checksum, and is written after it.
// So after an interrupted scan, the start of the file either matches the index, or the state is not used.
type state struct {
	data []byte
	hash *xxh3.Hasher // of data
}

// readState returns nil unless the file starts with the state that an index was written with.
func readState(location index.Location, check index.StateCheck) *state {
	data, hash := growfile.Map(location.File(index.StateExtension)), xxh3.New()
	if check.Size < 0 || check.Size > len(data) {
		return nil
	}
	data = data[:check.Size:check.Size]
	if _, _ = hash.Write(data); checksumOf(hash) != check.Checksum {
		return nil
	}
	return &state{data, hash}
}

func checksumOf(hash *xxh3.Hasher) string { return fmt.Sprintf("%016x", hash.Sum64()) }

// saveState stores the state of a graph, and returns the check to put in the index. earlier may be nil unless the graph extends it.
func saveState(location index.Location, earlier *state, graph *infer.Graph) (index.StateCheck, error) {
	if !graph.ExtendsState {
		earlier = &state{hash: xxh3.New()}
	}
	hash, path := *earlier.hash, location.File(index.StateExtension)
	_, _ = hash.Write(graph.State)
	check := index.StateCheck{Size: len(earlier.data) + len(graph.State), Checksum: checksumOf(&hash)}
	writeNew := func(out io.Writer) error {
		_, err := out.Write(graph.State)
		return err
	}
	if graph.ExtendsState && growfile.Append(path, len(earlier.data), writeNew) == nil {
		return check, nil
	}
	return check, atomicfile.WriteCache(path, func(out io.Writer) error {
		_, err := out.Write(earlier.data)
		return errors.Join(err, writeNew(out))
	})
}
