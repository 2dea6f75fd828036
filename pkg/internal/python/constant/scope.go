package constant

// Scope holds the variables of a module or function.
type Scope struct {
	values map[string]Value
	outer  *Scope
}

// Lookup returns the value of a variable.
func (s *Scope) Lookup(name string) Value {
	value, _ := s.find(name)
	return value
}

func (s *Scope) find(name string) (Value, bool) {
	for ; s != nil; s = s.outer {
		if value, ok := s.values[name]; ok {
			return value, true
		}
	}
	return nil, false
}

func (s *Scope) inner() *Scope { return &Scope{values: map[string]Value{}, outer: s} }
