package breakage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// addFailingCycles reports the lines that now need a name from a module which is still loading. It tries each module of a cycle as the
// one that is imported first. A line is broken if no such order loads its module, and otherwise possibly broken.
func (b *finder) addFailingCycles() {
	now := &loader{side: b.After, scripts: map[int]*script{}}
	earlier := &loader{side: b.Before, scripts: map[int]*script{}, inCycle: map[int]bool{}}
	var starts []int
	for _, file := range b.Files {
		if file.NewModule >= 0 && (file.OldModule < 0 || !loadsAlike(earlier.scriptOf(file.OldModule), now.scriptOf(file.NewModule), b.isSameModule)) {
			starts = append(starts, file.NewModule)
		}
	}
	if starts == nil {
		return
	}
	now.inCycle = cyclesThrough(b.After, starts)
	failed, loadable := now.tryAll()
	if failed == nil {
		return
	}
	var earlierStarts []int
	for module := range now.inCycle {
		if old := b.Before.ModuleAt(b.After.Path(module)); old >= 0 {
			earlierStarts = append(earlierStarts, old)
		}
	}
	earlier.inCycle = cyclesThrough(b.Before, earlierStarts)
	// An order that failed before is one that nothing takes, or one that was not understood.
	failedBefore, reported := map[string]bool{}, map[[2]int]bool{}
	earlierRuns, _ := earlier.tryAll()
	for _, run := range earlierRuns {
		failedBefore[b.Before.Path(run.failure.module)+" "+run.failure.name] = true
	}
	for _, run := range failed {
		f, old := run.failure, b.Before.ModuleAt(b.After.Path(run.entry))
		if old >= 0 && earlier.run(old).failure != nil || old < 0 && failedBefore[b.After.Path(f.module)+" "+f.name] || reported[[2]int{f.module, f.line}] {
			continue
		}
		reported[[2]int{f.module, f.line}] = true
		var cycle []string
		for _, module := range append(f.stack[max(slices.Index(f.stack, f.holder), 0):], f.holder) {
			cycle = append(cycle, b.After.Summary(module).Name)
		}
		reason := fmt.Sprintf("%s has no %s yet, in the import cycle %s", b.After.Summary(f.holder).Name, f.name, strings.Join(cycle, " > "))
		if loadable[f.module] {
			reason += ", if " + b.After.Summary(run.entry).Name + " is imported first"
		}
		b.report(view.ModuleCode(f.module), f.line, "cycle", reason, run.isUnsure || loadable[f.module])
	}
}

func (b *finder) isSameModule(earlier, now int) bool {
	return earlier < 0 && now < 0 || earlier >= 0 && now >= 0 && b.Before.Path(earlier) == b.After.Path(now)
}

// tryAll imports each module first. It returns the runs that fail, and the modules that some other run loads.
func (l *loader) tryAll() (failed []*loading, loadable map[int]bool) {
	loadable, runs := map[int]bool{}, map[int]*loading{}
	// A package sorts before its modules.
	for _, entry := range slices.Sorted(maps.Keys(l.inCycle)) {
		if outer := runs[parentOf(l.side, entry)]; outer != nil && (outer.failure != nil || outer.progress[entry] == loaded) {
			runs[entry] = outer
			continue
		}
		run := l.run(entry)
		if runs[entry] = run; run.failure != nil {
			failed = append(failed, run)
			continue
		}
		for module := range run.progress {
			loadable[module] = true
		}
	}
	return failed, loadable
}

// cyclesThrough returns the modules that loading some modules leads to, and that lead back to one of them.
func cyclesThrough(v *view.View, starts []int) map[int]bool {
	links, importers := v.Links(), map[int][]int{}
	reach := func(next func(int) []int) map[int]bool {
		seen := map[int]bool{}
		for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
			for _, module := range next(queue[0]) {
				if !seen[module] {
					seen[module], queue = true, append(queue, module)
				}
			}
		}
		return seen
	}
	reach(func(module int) (imported []int) {
		if parent := parentOf(v, module); parent >= 0 {
			imported = append(imported, parent)
		}
		for _, link := range links[module] {
			if link.Kinds()&index.Load != 0 {
				imported = append(imported, link.ID())
			}
		}
		for _, other := range imported {
			importers[other] = append(importers[other], module)
		}
		return imported
	})
	return reach(func(module int) []int { return importers[module] })
}
