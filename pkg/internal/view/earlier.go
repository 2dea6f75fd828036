package view

import (
	"io"
	"runtime"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// AsItWas is AsIf for the old side of a change. That side seldom needs a scan: either the project was indexed in that state,
// or the last question had the same old side.
func (v *View) AsItWas(overlay workspace.Overlay) (_ *View, end func(), _ error) {
	locations := index.Locations(v.Tree.Path)
	at := slices.IndexFunc(locations, func(l index.Location) bool { return l.IndexPath() == v.Index.Path })
	if len(overlay) == 0 || at < 0 || v.frozen || v.overlay != nil {
		return v.AsIf(overlay)
	}
	if reader := v.findEarlier(locations[at], overlay); reader != nil {
		other := v.over(reader, overlay)
		return other, other.Refresh, nil
	}
	return v.scanned(overlay, func(file io.ReaderAt) { _ = locations[at].KeepOverlay(file) })
}

// findEarlier returns an existing index of the project with an overlay, or nil.
func (v *View) findEarlier(location index.Location, overlay workspace.Overlay) *index.Reader {
	expected := v.Tree.Expect(v.Index.Snapshot, overlay)
	if expected == nil {
		return nil
	}
	for _, open := range []func() *index.Reader{v.takeSuperseded, location.OpenWithoutDelta, location.OpenKeptOverlay} {
		if reader := open(); reader != nil {
			if v.Tree.Matches(reader.Snapshot, expected) {
				return reader
			}
			reader.Close()
		}
	}
	return nil
}

// supersede sets a stale index aside before a refresh, since it shows the project before the last edit.
func (v *View) supersede() {
	const canReplaceOpenFiles = runtime.GOOS != "windows"
	if canReplaceOpenFiles && v.opened != nil && !v.foreign && !v.isDraft() {
		v.dropSuperseded()
		v.Languages.close()
		v.superseded, v.opened = v.Index, nil
	}
}

func (v *View) takeSuperseded() (reader *index.Reader) {
	reader, v.superseded = v.superseded, nil
	return reader
}

func (v *View) dropSuperseded() {
	if reader := v.takeSuperseded(); reader != nil {
		reader.Close()
	}
}
