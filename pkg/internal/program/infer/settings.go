package infer

func (r *resolver) findSettings() {}

func (r *resolver) setting(_, _ word) (meaning, bool) { return meaning{}, false }
