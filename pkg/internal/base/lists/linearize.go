package lists

import "slices"

// Linearize returns a class's method resolution order, by Python's C3 algorithm. orderOf gives that of a base.
// Where Python would refuse the bases as inconsistent, it takes the leftmost candidate.
func Linearize[Class comparable](c Class, bases []Class, orderOf func(Class) []Class) []Class {
	order := []Class{c}
	if len(bases) == 1 {
		return append(order, orderOf(bases[0])...)
	}
	var pending [][]Class
	for _, base := range bases {
		pending = append(pending, orderOf(base))
	}
	pending = append(pending, bases)
	isBlocked := func(candidate Class) bool {
		return slices.ContainsFunc(pending, func(list []Class) bool { return slices.Contains(list[1:], candidate) })
	}
	for {
		for i := range pending {
			for len(pending[i]) > 0 && slices.Contains(order, pending[i][0]) {
				pending[i] = pending[i][1:]
			}
		}
		if pending = slices.DeleteFunc(pending, func(list []Class) bool { return len(list) == 0 }); len(pending) == 0 {
			return order
		}
		free := slices.IndexFunc(pending, func(list []Class) bool { return !isBlocked(list[0]) })
		order = append(order, pending[max(free, 0)][0])
	}
}
