package infer

type routes struct{}

func (e *emitter) findRoutes() {}

func (e *emitter) emitRouteUses(*unit) {}
