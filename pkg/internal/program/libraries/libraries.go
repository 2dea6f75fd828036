// Package libraries reads the libraries that are installed in a project's environment. It runs nothing.
//
// It answers three questions for package infer, each on demand:
//
//   - What does a dotted name mean? django.db.models.Model is the class Model of django.db.models.base. See [Set.Resolve].
//   - What does a class have and inherit? See [Class].
//   - How may the library use a member that a subclass in the project defines? See [Class.UseOf].
//
// No answer depends on what was asked before. A module is parsed only when a question leads to it. Its facts are the
// same as those of a project's file, less the uses, and are cached for all of the user's projects by distribution and version.
package libraries

import (
	"strings"

	"codemap/pkg/internal/python/extract"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/workspace/environment"
)

// Set is the libraries of one environment. It is not safe for concurrent use. A nil Set knows no library.
type Set struct {
	environment *environment.Environment
	isProjects  func(top string) bool
	cache       cache
	extractor   extract.Extractor

	modules      map[string]*Module
	resolved     memos
	questions    questions
	vocabularies map[*environment.Distribution]*vocabulary
}

// Open returns the libraries of an environment, or nil if that is nil.
// isProjects tells the top-level packages of the project, of which the environment may hold an older copy.
func Open(e *environment.Environment, isProjects func(top string) bool) *Set {
	if e == nil {
		return nil
	}
	return &Set{
		environment: e, isProjects: isProjects, cache: openCache(),
		modules: map[string]*Module{}, resolved: memos{}, vocabularies: map[*environment.Distribution]*vocabulary{},
	}
}

// Module returns the module with a dotted name, or nil if no library has it. It parses nothing.
func (s *Set) Module(name string) *Module {
	if s == nil {
		return nil
	}
	m, known := s.modules[name]
	if !known {
		if top, _, _ := strings.Cut(name, "."); top != "" && !stdlib.Has(top) && top != "typing_extensions" && !s.isProjects(top) {
			if found, ok := s.environment.Locate(name); ok {
				m = &Module{Module: found, set: s}
			}
		}
		s.modules[name] = m
	}
	return m
}

// DistributionOf returns the distribution that a dotted name starts in, or nil.
func (s *Set) DistributionOf(dotted string) *environment.Distribution {
	if m := s.firstModule(dotted); m != nil {
		return m.Distribution
	}
	return nil
}

// firstModule returns the first module along a dotted name that is no namespace package, or nil.
func (s *Set) firstModule(dotted string) *Module {
	parts := strings.Split(dotted, ".")
	for count := range parts {
		if m := s.Module(strings.Join(parts[:count+1], ".")); m == nil || m.Distribution != nil {
			return m
		}
	}
	return nil
}

// Lacks reports whether the distribution that a dotted name starts in has no function of a name, and never uses one.
func (s *Set) Lacks(dotted, name string) bool {
	m := s.firstModule(dotted)
	return m != nil && m.Source != "" && m.vocabulary().usage(name).ways == 0
}
