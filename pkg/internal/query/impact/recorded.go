package impact

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/view"
)

// recordingAge says how far the project has moved on since its tests were recorded.
type recordingAge struct {
	RecordedAt  string `json:"recorded_at"`
	AgeSeconds  int    `json:"age_seconds"`
	EditedFiles int    `json:"edited_files"`
}

func (a *recordingAge) String() string {
	age := (time.Duration(a.AgeSeconds) * time.Second).String()
	if days := a.AgeSeconds / (24 * 60 * 60); days > 1 {
		age = fmt.Sprintf("%d days", days)
	}
	return fmt.Sprintf("the tests were recorded %s ago, and %d %s changed since", age, a.EditedFiles, english.Plural(a.EditedFiles, "file"))
}

// coverage returns the loaded coverage. With --recorded it must have test contexts, and the usual data file is loaded if none is.
func (s *selector) coverage() (*coverage.Report, error) {
	report, err := analysis.Coverage(s.own)
	if err != nil || !s.recorded {
		return report, err
	}
	if s.sources == nil {
		s.sources = analysis.RecordedSources(s.own, report)
	}
	data := cmp.Or(report.Source, s.own.Tree.Abs(frameworks.CoverageDataFile))
	if _, err := os.Stat(data); err == nil && s.sources == nil && !s.own.IsFrozen() {
		if report, err = analysis.LoadCoverage(s.own, data); err != nil {
			return nil, err
		}
		s.sources = analysis.RecordedSources(s.own, report)
	}
	if s.sources == nil {
		return nil, noRecording("no coverage with test contexts is loaded")
	}
	return report, nil
}

func noRecording(detail string) error {
	failure := view.NewFailure(process.Failed, "there is no recording", detail)
	failure.Fix = "record one with `" + frameworks.RecordCommand + "`"
	return failure
}

// narrowByRecording drops the tests that the recording rules out.
func (s *selector) narrowByRecording(v *view.View, report *coverage.Report, change testselect.Change, found []testselect.Selected) ([]testselect.Selected, error) {
	recording := analysis.RecordingOf(v, report, s.sources)
	if !recording.HasTests() && len(analysis.Suite(v).Tests) > 0 {
		return nil, noRecording("no context in " + report.Source + " names a test of this project")
	}
	if s.recording == nil {
		at := time.Unix(0, report.Stamp.ModTime)
		s.recording = &recordingAge{at.UTC().Format(time.RFC3339), max(int(time.Since(at).Seconds()), 0), recording.EditedFiles}
	}
	return analysis.TestGraph(v).Narrow(change, found, recording), nil
}
