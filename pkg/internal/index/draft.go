package index

// Draft marks an index that lacks the sections which come from inference. To read one of those gives ErrUnusable,
// so whatever is answered from a draft is what the index would answer.
type Draft struct {
	// MayBeNamed has the sorted ids of the modules that FileUses might list a use of. It would list none of any other.
	MayBeNamed []int `json:"may_be_named"`
}

// DraftPath returns the path of the draft, which stands in for the index until a question needs inference.
func (l Location) DraftPath() string { return l.File(draftExtension) }

// OpenDraft is OpenOwn for the draft.
func (l Location) OpenDraft() *Reader { return l.openOwn(l.DraftPath()) }
