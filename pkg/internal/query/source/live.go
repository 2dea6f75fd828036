package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

// liveOutlines has scan-index outline some files as they are now, by the paths that FindPath gives.
func liveOutlines(v *view.View, files ...string) ([]outline.Record, error) {
	program, err := process.Sibling("scan-index")
	for _, file := range files {
		err = cmp.Or(err, v.Confine(file))
	}
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(v.Ctx, program, append([]string{"outline", "--root", v.Tree.Path, "--"}, files...)...)
	command.Stderr, command.Env = &stderr, append(os.Environ(), telemetry.LoggingOffEnv)
	out, failed := command.Output() // a file that cannot be read has a record too
	records, decoder := make([]outline.Record, len(files)), json.NewDecoder(bytes.NewReader(out))
	for i := range records {
		if err := decoder.Decode(&records[i]); err != nil {
			return nil, view.NewFailure(process.Failed, "outline failed", cmp.Or(strings.TrimSpace(stderr.String()), errors.Join(failed, err).Error()))
		}
	}
	return records, nil
}

// rejections lists the targets that had no answer, in a query with several targets.
type rejections struct {
	Rejected []view.Failure `json:"rejected,omitempty"`
}

// reject notes a target's failure, and returns any other error.
func (r *rejections) reject(err error) error {
	if failure, ok := errors.AsType[*view.Failure](err); ok {
		r.Rejected = append(r.Rejected, *failure)
		return nil
	}
	return err
}

// Err gives the exit code of the first rejected target.
func (r *rejections) Err() error {
	if r.Rejected == nil {
		return nil
	}
	var messages []string
	for i := range r.Rejected {
		messages = append(messages, r.Rejected[i].Error())
	}
	return process.Errorf(r.Rejected[0].Code(), "%s", strings.Join(messages, "; "))
}

// coverLive assesses an answer that was read from the files. A rejected target makes it incomplete.
func (r *rejections) coverLive(c view.Completeness) view.Assessment {
	for i := range r.Rejected {
		c.Remedies = slices.Insert(c.Remedies, i, view.Remedy{Reason: "target_rejected", Remedy: r.Rejected[i].Error()})
	}
	return view.AssessLive(c)
}
