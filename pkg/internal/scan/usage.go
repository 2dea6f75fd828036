package scan

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/infer"
)

// child says that a class or a member derives from the symbol at a position.
type child struct {
	position int
	id       index.SymbolID
}

// writeUsage writes the modules that were resolved, and those whose symbols have gained a group, or gained or lost a child.
func (t *useTables) writeUsage() {
	isChanged, children := slices.Clone(t.isResolved), make([][]child, len(t.modules))
	for module := range t.modules {
		isChanged[module] = isChanged[module] || len(t.own[module])+len(t.namesake[module]) > 0
		if t.isResolved[module] {
			t.addChildren(module, children, isChanged)
		}
	}
	putChanged(t.output, index.Usage, isChanged, func(module int) []byte {
		usage := t.usageSoFar(module)
		if t.isResolved[module] {
			t.describeSymbols(module, usage)
		}
		for i := range usage {
			usage[i].Children = slices.DeleteFunc(usage[i].Children, func(id index.SymbolID) bool { return t.isResolved[id.Module] })
		}
		for _, c := range children[module] {
			usage[c.position].Children = append(usage[c.position].Children, c.id)
		}
		for _, r := range t.own[module] {
			usage[r.position].OwnReaches = append(usage[r.position].OwnReaches, r.Reach)
		}
		for _, r := range t.namesake[module] {
			usage[r.position].Namesakes = append(usage[r.position].Namesakes, r.Reach)
		}
		for i := range usage {
			usage[i].Sort()
		}
		return index.PackUsage(usage)
	})
}

// usageSoFar returns a module's earlier usage, with the current numbers.
func (t *useTables) usageSoFar(module int) []index.SymbolUsage {
	if t.isNew(module) {
		return make([]index.SymbolUsage, len(t.modules[module].Facts.Symbols)+1)
	}
	return t.revision.UsageOf(module).All()
}

// addChildren lists a module's symbols under their parents, and marks the modules for which that is a change.
func (t *useTables) addChildren(module int, children [][]child, isChanged []bool) {
	var earlier []index.SymbolUsage
	if !t.isNew(module) {
		earlier = t.usageSoFar(module)
	}
	for position := range t.modules[module].Facts.Symbols {
		id := index.SymbolID{Module: module, Position: position}
		parents := t.idsOf(t.infoOf(id).Parents)
		for _, parent := range parents {
			children[parent.Module] = append(children[parent.Module], child{parent.Position, id})
		}
		if earlier != nil {
			if slices.Equal(parents, earlier[position].Parents) {
				continue
			}
			parents = append(parents, earlier[position].Parents...)
		}
		for _, parent := range parents {
			isChanged[parent.Module] = true
		}
	}
}

func (t *useTables) idsOf(symbols []infer.Symbol) (ids []index.SymbolID) {
	for _, symbol := range symbols {
		ids = append(ids, t.idOf(symbol))
	}
	return ids
}

// describeSymbols rewrites a module's usage, and keeps only the lists that other modules add to.
func (t *useTables) describeSymbols(module int, usage []index.SymbolUsage) {
	symbols := t.modules[module].Facts.Symbols
	for position := range symbols {
		id, earlier := index.SymbolID{Module: module, Position: position}, &usage[position]
		info := t.infoOf(id)
		usage[position] = index.SymbolUsage{
			OwnReaches: earlier.OwnReaches, Namesakes: earlier.Namesakes, Children: earlier.Children,
			Kind: t.kindOf(id), Line: symbols[position].StartLine, Parents: t.idsOf(info.Parents), MRO: t.idsOf(info.MRO),
			Outside: info.Outside, UnknownBase: info.UnknownBase, OutsideUse: info.OutsideUse, HasReadBases: info.HasReadBases,
			SubclassesListed: info.SubclassesListed, HasCreationHook: info.HasCreationHook, CalledBy: info.CalledBy, Decorator: info.Decorator,
		}
	}
	usage[len(symbols)] = index.SymbolUsage{}
	for _, owned := range t.owned[module] {
		owner := &usage[len(symbols)]
		if owned.position != index.ModuleCode {
			owner = &usage[owned.position]
		}
		owner.Uses = append(owner.Uses, int(owned.number))
	}
}
