package infer

type dispatch struct{}

func (e *emitter) findDispatches() {}

func (e *emitter) emitDispatches(*unit) {}
