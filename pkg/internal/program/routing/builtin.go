package routing

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// callBuiltin returns the result of one of Python's own functions, or nil.
func (in *interpreter) callBuiltin(name string, given arguments) value {
	first, second := given.nth(0), given.nth(1)
	switch name {
	case "str":
		return textOf(first)
	case "bool":
		return decided(truth(first))
	case "list", "tuple", "set", "frozenset", "sorted", "reversed", "iter":
		result := &list{isTuple: name == "tuple"}
		if first != nil {
			result.items = in.itemsOf(first)
		}
		if name == "reversed" {
			slices.Reverse(result.items)
		}
		return result
	case "dict":
		result := &dict{doubt: in.doubt}
		if first != nil {
			in.update(result, first)
		}
		in.update(result, &given.keywords)
		return result
	case "len":
		if items, isList := first.(*list); isList && !items.hasHole() {
			return len(items.items)
		}
	case "getattr", "hasattr":
		return in.reflect(name == "hasattr", first, second, given.nth(2))
	case "setattr":
		if attribute, isText := second.(string); isText && isKnown(attribute) {
			in.setAttribute(first, attribute, orUnknown(given.nth(2)))
		} else if object, isObject := first.(*instance); isObject {
			object.attributes.isOpen = true
		}
	case "isinstance":
		return in.anyKind(first, second, in.isInstance)
	case "issubclass":
		return in.anyKind(first, second, in.isSubclass)
	case "callable":
		return in.isCallable(first)
	case "object":
		return new(instance)
	case "type":
		if bases, makesClass := second.(*list); makesClass && len(bases.items) == 1 {
			return bases.items[0] // a view that is made so is served by its base's code
		} else if object, isObject := first.(*instance); isObject && object.class != nil {
			return object.class
		}
	}
	return nil
}

func (in *interpreter) reflect(onlyAsks bool, holder, name, otherwise value) value {
	attribute, isText := name.(string)
	if !isText || !isKnown(attribute) || !isKnown(holder) && onlyAsks {
		return unknown{}
	}
	found, isClosed := in.lookUp(holder, attribute), true
	if object, isObject := holder.(*instance); isObject {
		isClosed = object.class != nil && in.librariesOf(object.class) == nil
	} else if c, isClass := holder.(*class); isClass {
		isClosed = in.librariesOf(c) == nil
	}
	switch {
	case onlyAsks:
		return decided(found != nil, found != nil && !isUnknown(found) || found == nil && isClosed)
	case found == nil && isClosed:
		return orUnknown(otherwise)
	}
	return orUnknown(found)
}

func (in *interpreter) anyKind(v, kinds value, test func(v, kind value) value) (result value) {
	several, isTuple := kinds.(*list)
	if !isTuple {
		return test(v, kinds)
	}
	result = false
	for _, kind := range several.items {
		if answer := test(v, kind); answer == true {
			return true
		} else if answer != false {
			result = answer
		}
	}
	return result
}

func (in *interpreter) isCallable(v value) value {
	switch v := v.(type) {
	case *function, method, *class, *native, *view:
		return true
	case *instance:
		return in.reflect(true, v, "__call__", nil)
	}
	return decided(false, isKnown(v))
}

// added returns the items that are being put into a list. Under doubt, a route among them is conditional.
func (in *interpreter) added(items []value) []value {
	for i, item := range items {
		if e, isEntry := item.(*entry); isEntry && in.doubt > 0 && !e.isConditional {
			copied := *e
			copied.isConditional, items[i] = true, &copied
		}
	}
	return items
}

func (in *interpreter) listMethod(l *list, name string) value {
	return &native{func(given arguments) value {
		switch name {
		case "append", "add":
			l.add(in.added([]value{orUnknown(given.nth(0))})[0], given.at)
		case "extend", "update":
			l.items = append(l.items, in.added(in.itemsOf(given.nth(0)))...)
		case "insert":
			position, _ := given.nth(0).(int)
			if position < 0 {
				position += len(l.items)
			}
			l.items = slices.Insert(l.items, min(max(position, 0), len(l.items)), in.added([]value{orUnknown(given.nth(1))})...)
		case "copy":
			return listOf(in.itemsOf(l)...)
		case "pop", "remove", "clear":
			l.items = append(l.items, hole{given.at}) // what is left is no longer known
		}
		return nil
	}}
}

func (in *interpreter) update(d *dict, other value) {
	more, isDict := other.(*dict)
	if d.isOpen = d.isOpen || !isDict || more.isOpen; isDict {
		in.spend(len(more.keys))
		for _, key := range more.keys {
			in.store(d, key, more.values[key])
		}
	}
}

func (in *interpreter) dictMethod(d *dict, name string) value {
	return &native{func(given arguments) value {
		key := given.nth(0)
		switch name {
		case "get", "pop", "setdefault":
			found := d.values[key]
			if found == nil && (d.isOpen || !isKnown(key)) {
				return unknown{}
			} else if found == nil {
				if found = given.nth(1); found == nil {
					found = none{}
				}
			}
			if name == "setdefault" {
				d.set(key, found)
			} else if name == "pop" && in.doubt <= d.doubt {
				d.keys = slices.DeleteFunc(slices.Clone(d.keys), func(k value) bool { return k == key })
				delete(d.values, key)
			}
			return found
		case "keys", "values", "items":
			items := in.itemsOf(d)
			for i, key := range d.keys {
				switch name {
				case "values":
					items[i] = d.values[key]
				case "items":
					items[i] = &list{items: []value{key, d.values[key]}, isTuple: true}
				}
			}
			return listOf(items...)
		case "copy":
			return in.callBuiltin("dict", arguments{positional: []value{d}})
		case "update":
			if key != nil {
				in.update(d, key)
			}
			in.update(d, &given.keywords)
		}
		return nil
	}}
}

func (in *interpreter) stringMethod(text, name string) value {
	return &native{func(given arguments) value {
		first := textOr(given.nth(0), " \t\r\n")
		switch name {
		case "format":
			return braceFormat(text, given)
		case "join":
			var parts []string
			for _, item := range in.itemsOf(given.nth(0)) {
				parts = append(parts, textOf(item))
			}
			in.spend(len(parts))
			return strings.Join(parts, text)
		case "lower":
			return strings.ToLower(text)
		case "upper":
			return strings.ToUpper(text)
		}
		if !isKnown(first) {
			return nil
		}
		switch name {
		case "strip":
			return strings.Trim(text, first)
		case "lstrip":
			return strings.TrimLeft(text, first)
		case "rstrip":
			return strings.TrimRight(text, first)
		case "removeprefix":
			return strings.TrimPrefix(text, first)
		case "removesuffix":
			return strings.TrimSuffix(text, first)
		case "replace":
			if given.nth(2) == nil && first != "" {
				return strings.ReplaceAll(text, first, textOf(given.nth(1)))
			}
		case "startswith":
			return decided(strings.HasPrefix(text, first), isKnown(text))
		case "endswith":
			return decided(strings.HasSuffix(text, first), isKnown(text))
		case "split":
			if len(given.positional) == 1 && isKnown(text) {
				parts := new(list)
				for part := range strings.SplitSeq(text, first) {
					parts.items = append(parts.items, part)
				}
				return parts
			}
		}
		return nil
	}}
}

// percentFormat implements "%s/%d" % values and "%(name)s" % values.
func percentFormat(format string, values value) string {
	given := arguments{positional: []value{values}}
	if several, isTuple := values.(*list); isTuple {
		given.positional = several.items
	} else if !isKnown(values) && strings.Count(format, "%") > 1 {
		given.positional = nil
	}
	var text strings.Builder
	for position := 0; ; {
		before, rest, hasField := strings.Cut(format, "%")
		if text.WriteString(before); !hasField || rest == "" {
			return text.String()
		}
		end := strings.IndexByte(rest, ')')
		switch named, _ := values.(*dict); {
		case rest[0] == '%':
			text.WriteByte('%')
		case rest[0] == 's' || rest[0] == 'd':
			text.WriteString(textOf(given.nth(position)))
			position++
		case rest[0] == '(' && end > 0 && strings.HasPrefix(rest[end:], ")s"):
			text.WriteString(textOf(named.lookUp(rest[1:end])))
			rest = rest[end+1:]
		default:
			return text.String() + facts.Wildcard
		}
		format = rest[1:]
	}
}

// braceFormat implements "{}/{name}".format(...).
func braceFormat(format string, given arguments) string {
	var text strings.Builder
	for position := 0; ; {
		before, rest, hasField := strings.Cut(format, "{")
		if text.WriteString(strings.ReplaceAll(before, "}}", "}")); !hasField {
			return text.String()
		}
		field, after, _ := strings.Cut(rest, "}")
		switch isNumber, _ := path.Match("[0-9]", field); {
		case strings.HasPrefix(rest, "{"):
			text.WriteByte('{')
			after = rest[1:]
		case field == "":
			text.WriteString(textOf(given.nth(position)))
			position++
		case isNumber:
			text.WriteString(textOf(given.nth(int(field[0] - '0'))))
		default:
			text.WriteString(textOf(given.keywords.values[field]))
		}
		format = after
	}
}
