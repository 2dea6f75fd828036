package infer

type models struct{}

func (r *resolver) findModels() {}

func (e *emitter) findModelUses() {}

func (e *emitter) emitModelUses(*unit) {}
