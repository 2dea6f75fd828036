package scanindex

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress shows a progress bar once a scan has run for half a second.
type progress struct {
	out     io.Writer
	started time.Time

	mutex sync.Mutex
	done  int
	bar   *progressbar.ProgressBar
}

func newProgress(out io.Writer) *progress { return &progress{out: out, started: time.Now()} }

func (p *progress) advance(total int) {
	const patience = 500 * time.Millisecond
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.done++; p.bar == nil && time.Since(p.started) > patience {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription("[codemap] reading"),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	if p.bar != nil {
		_ = p.bar.Set(p.done)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
