package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// signalFinder leads from the lines that send a signal to its receivers.
type signalFinder struct{ *emitter }

// signal identifies a signal: by where the project makes it, by its short name in a library, or by its name in a namespace.
type signal struct {
	made source
	name string
}

// receiver is a function that is connected to a signal, for one sender or, if that is absent, for all.
type receiver struct {
	function value
	sender   source
}

func (e *emitter) findConnections(u *unit) {
	var receivers map[signal][]receiver
	if s := (signalFinder{e}); e.importsAny(frameworks.SignalPackages...) {
		if s.connectAll(u, &receivers); receivers != nil {
			e.enlist(signalModulesKey)
		}
	}
}

func (s *signalFinder) allReceivers() map[signal][]receiver {
	return s.receivers.get(&s.tracker, func() (receivers map[signal][]receiver) {
		for _, u := range s.enlisted(signalModulesKey) {
			s.connectAll(u, &receivers)
		}
		return receivers
	})
}

func (s *signalFinder) connectAll(u *unit, receivers *map[signal][]receiver) {
	s.eachConnection(u, func(sources []source, added receiver) { s.connect(receivers, sources, added) })
}

func (e *emitter) findSignals(u *unit) {
	if !e.importsAny(frameworks.SignalPackages...) {
		return
	}
	s := signalFinder{e}
	for call := range u.callsNamed(frameworks.SendingMethods...) {
		s.addSend(call)
	}
	s.addModelWrites(u)
}

// eachConnection visits each receiver, with the sources of the signals that it is connected to.
func (r *resolver) eachConnection(u *unit, visit func([]source, receiver)) {
	for f := range u.eachFunction {
		for decorator := range f.decorators() {
			r.connectDecorated(decorator, r.functionValue(f), visit)
		}
	}
	for call := range u.allCalls() {
		if given := call.argument(frameworks.ConnectedReceiver); call.callee().isCall() {
			r.connectDecorated(call.callee(), r.valueAt(given), visit)
		} else if object, method := connectingMethod(call.source); method != nil && !method.Decorates && !given.isAbsent() {
			visit(r.sourcesOf(object), receiver{r.valueAt(given), call.argument(method.Sender)})
		}
	}
}

// addSignalHints gives a receiver that is connected for one model a row of it:
//
//	@receiver(post_save, sender=Book)
//	def index(instance, **kwargs): instance.summarize()
func (r *resolver) addSignalHints(u *unit) {
	if !r.models.isReady {
		return
	}
	instance := r.intern(frameworks.SentInstance)
	r.eachConnection(u, func(_ []source, connected receiver) {
		r.eachCallee(connected.function, func(f *function, _ int) {
			for i, param := range f.params() {
				if f.unit.words[param.Word] == instance && !connected.sender.isAbsent() {
					r.addHint(f.hintKey(f.params()[i]), r.rowsOfClasses(r.valueAt(connected.sender)))
				}
			}
		})
	})
}

func connectingMethod(s source) (object source, method *frameworks.ConnectingMethod) {
	object, name := s.method()
	if at := slices.IndexFunc(frameworks.ConnectingMethods, func(m frameworks.ConnectingMethod) bool { return m.Name == name }); at >= 0 {
		method = &frameworks.ConnectingMethods[at]
	}
	return object, method
}

func (r *resolver) connectDecorated(decorator source, function value, visit func([]source, receiver)) {
	if r.isCallOf(decorator, frameworks.ReceiverDecorator) {
		given := decorator.argument(frameworks.ReceivedSignal)
		visit(slices.Concat(r.sourcesOf(given), r.itemsOf(given)), receiver{function, decorator.argument(frameworks.DecoratorSender)})
	} else if object, method := connectingMethod(decorator); method != nil {
		sender := frameworks.DecoratorSender
		if method.Decorates {
			sender = method.Sender
		}
		visit(r.sourcesOf(object), receiver{function, decorator.argument(sender)})
	}
}

func (s *signalFinder) connect(receivers *map[signal][]receiver, sources []source, added receiver) {
	// The code of a nested function counts as that of the one around it, which a signal does not run.
	added.function = s.mapAtoms(s.projectPart(added.function), func(a atom) value {
		if a.kind == functionKind && s.functions[a.function()].Symbol == facts.NoSymbol {
			return empty
		}
		return s.one(a)
	})
	for _, each := range s.signalsAmong(sources) {
		if added.function != empty && !slices.Contains((*receivers)[each], added) {
			put(receivers, each, append((*receivers)[each], added))
		}
	}
}

func (s *signalFinder) signalsAmong(sources []source) (signals []signal) {
	for _, made := range sources {
		switch namespaces := s.namespacesOf(made); {
		case s.isCallOf(made, frameworks.SignalClasses...):
			signals = append(signals, signal{made: made})
		case namespaces != nil: // first, since the method has the short name of the function
			for _, namespace := range namespaces {
				signals = append(signals, s.namedSignals(namespace, made)...)
			}
		case s.isCallOf(made, frameworks.SharedNamedSignal):
			signals = append(signals, s.namedSignals(source{}, made)...)
		default:
			for _, name := range s.libraryNames(made) {
				if frameworks.IsLibrarySignal(name) {
					signals = append(signals, signal{name: frameworks.ShortName(name)})
				}
			}
		}
	}
	return signals
}

// namespacesOf returns the namespaces that a call asks for a signal, or nil.
func (s *signalFinder) namespacesOf(call source) (namespaces []source) {
	if object, method := call.method(); call.isCall() && method == frameworks.NamedSignal {
		for _, made := range s.sourcesOf(object) {
			if s.isCallOf(made, frameworks.SignalNamespaces...) {
				namespaces = append(namespaces, made)
			}
		}
	}
	return namespaces
}

func (s *signalFinder) namedSignals(namespace, call source) (signals []signal) {
	texts, isAll := textsOf(s.sourcesOf(call.argument(frameworks.SignalName)))
	for _, text := range texts {
		signals = append(signals, signal{namespace, " " + text.Value}) // no short name starts with a space
	}
	if !isAll {
		signals = append(signals, signal{made: call})
	}
	return signals
}

func (s *signalFinder) addSend(call placedCall) {
	object, _ := call.method()
	sender := call.argument(frameworks.SignalSender)
	var found refs
	for _, each := range s.signalsAmong(s.sourcesOf(object)) {
		// Two signals that no global or member holds may be one expression.
		isOne := each.name != "" || each.made.holder.isSet()
		found = s.bothRefs(found, s.receiversOf(each, func(wanted source) match {
			if found := s.matchSender(wanted, sender); isOne || found == noMatch {
				return found
			}
			return mayMatch
		}))
	}
	s.addFrameworkCall(call.site, found)
}

// match says whether a receiver is called for a sender.
type match uint8

const (
	noMatch match = iota
	mayMatch
	sureMatch
)

func (s *signalFinder) receiversOf(sent signal, matches func(wanted source) match) refs {
	var list refList
	for _, each := range s.allReceivers()[sent] {
		if found := matches(each.sender); found != noMatch {
			list = append(list, s.refs.members(uint32(s.runBy(each.function, frameworkHow(found == sureMatch))))...)
		}
	}
	return list.set(s.resolver)
}

func (s *signalFinder) matchSender(wanted, sender source) match {
	if wanted.isAbsent() {
		return sureMatch
	}
	if made := s.sourcesOf(wanted); len(made) == 1 && made[0].holder.isSet() && slices.Equal(made, s.sourcesOf(sender)) {
		return sureMatch
	}
	return s.matchValue(wanted, s.orOpen(s.valueAt(sender)))
}

// matchValue compares the sender that a receiver asks for with a value. Only classes can be told apart.
func (s *signalFinder) matchValue(wanted source, sender value) (found match) {
	if wanted.isAbsent() {
		return sureMatch
	}
	for _, made := range s.sourcesOf(wanted) {
		text, isText := made.unit.writtenText(made.id)
		for sent := range s.each(sender) {
			if isText && sent.kind == classKind {
				found = max(found, s.matchLabel(text.Value, sent))
				continue
			}
			for asked := range s.each(s.orOpen(s.valueAt(made))) {
				found = max(found, s.matchAtom(asked, sent))
			}
		}
	}
	return found
}

// matchAtom is like matchValue for one atom on each side. A signal compares senders by identity, so a base class does not match.
func (s *signalFinder) matchAtom(asked, sent atom) match {
	switch {
	case asked.isTypeless() || sent.isTypeless():
		return noMatch
	case asked.kind == classKind && sent.kind == classKind:
		a, b := s.classes[asked.class()], s.classes[sent.class()]
		if a == b {
			return sureMatch
		}
		if (sent.flags&exact != 0 || !a.derivesFrom(b)) && (asked.flags&exact != 0 || !b.derivesFrom(a)) {
			return noMatch
		}
	case asked.kind == outsideKind && sent.kind == outsideKind && asked.outsideName() == sent.outsideName():
		return sureMatch
	case asked.kind == outsideKind && sent.kind == classKind && looksLikeClass(s.texts[asked.outsideName()]) && sent.flags&exact != 0:
		return noMatch
	}
	return mayMatch
}

// matchLabel compares a class with a sender that is given as "app.Model".
func (s *signalFinder) matchLabel(label string, sent atom) (found match) {
	labelled, isSure := s.labelledFrom(nil, label)
	for _, m := range labelled {
		found = max(found, s.matchAtom(classAtom(m.id, exact), sent))
	}
	if !isSure {
		return min(found, mayMatch)
	}
	return found
}
