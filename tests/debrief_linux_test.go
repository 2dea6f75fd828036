package tests

import (
	"bufio"
	"fmt"
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkDebrief reports the peak memory over a million records, in which every name and session differs.
func BenchmarkDebrief(b *testing.B) {
	const records = 1_000_000
	for b.Loop() {
		reader, writer := io.Pipe()
		go func() {
			out := bufio.NewWriter(writer)
			for i := range records {
				_, _ = fmt.Fprintf(out, `{"ts": %q, "runtime": "claude", "session": "session-%d", `, time.Unix(int64(i), 0).UTC().Format(time.RFC3339), i)
				if i%2 == 0 {
					_, _ = fmt.Fprintf(out, `"layer": "cli", "cmd": "rdeps", "timing_ms": %d, "result": {"module": "m%d", "index": {"query_complete": true}}}`+"\n", i%977, i)
				} else {
					_, _ = fmt.Fprintf(out, `"layer": "tool", "tool": "Bash", "target": "rg 'import m%d'", "search_scope": "directory"}`+"\n", i)
				}
			}
			_ = writer.CloseWithError(out.Flush())
		}()
		c := command(b.TempDir(), "codemap-debrief", "-", "--json")
		c.Stdin = reader
		require.Contains(b, output(b, c), fmt.Sprintf(`"records":%d,`, records))
		b.ReportMetric(float64(c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
	}
}
