package modules

import (
	"slices"
)

// adjacency lists each node's successors in order of id.
type adjacency [][]int

// search walks breadth-first from start, and returns each reached node's distance and predecessor.
// within may restrict the nodes.
func (g adjacency) search(start int, within func(int) bool) (distance, previous map[int]int) {
	distance, previous = map[int]int{start: 0}, map[int]int{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g[queue[0]] {
			if _, seen := previous[next]; seen || within != nil && !within(next) {
				continue
			}
			if previous[next] = queue[0]; next != start {
				distance[next], queue = distance[queue[0]]+1, append(queue, next)
			}
		}
	}
	return distance, previous
}

// route returns the nodes from start to end, of at least one step; nil if there is no way.
func route(previous map[int]int, start, end int) []int {
	if _, reached := previous[end]; !reached {
		return nil
	}
	nodes := []int{end, previous[end]}
	for nodes[len(nodes)-1] != start {
		nodes = append(nodes, previous[nodes[len(nodes)-1]])
	}
	slices.Reverse(nodes)
	return nodes
}

// components numbers the strongly connected components (Tarjan), and returns each node's.
func (g adjacency) components() []int {
	const unfinished = -1
	order, component := make([]int, len(g)), slices.Repeat([]int{unfinished}, len(g))
	var stack []int
	visited := 0
	var visit func(node int) (lowest int)
	visit = func(node int) int {
		visited++
		order[node], stack = visited, append(stack, node)
		lowest, bottom := visited, len(stack)-1
		for _, next := range g[node] {
			if order[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if component[next] == unfinished {
				lowest = min(lowest, order[next])
			}
		}
		if lowest == order[node] {
			for _, member := range stack[bottom:] {
				component[member] = node
			}
			stack = stack[:bottom]
		}
		return lowest
	}
	for node := range g {
		if order[node] == 0 {
			visit(node)
		}
	}
	return component
}
