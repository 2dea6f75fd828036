package index

// Draft marks an index that lacks the sections that come from inference. Reading one of those gives ErrUnusable,
// so any answer from a draft is the same as the full index would give.
type Draft struct {
	// MayBeNamed has the sorted ids of the modules that other files may name. In the full index, FileUses lists no use of any other module itself.
	MayBeNamed []int `json:"may_be_named"`
}

// DraftPath returns the path of the draft, which stands in for the index until a question needs inference.
func (l Location) DraftPath() string { return l.File(draftExtension) }

// OpenDraft is OpenOwn for the draft.
func (l Location) OpenDraft() *Reader { return l.openOwn(l.DraftPath()) }
