package infer

import "codemap/pkg/internal/python/frameworks"

// formRow returns the row that a model form edits, if name is the attribute that holds it. Otherwise it returns empty.
//
//	class BookForm(ModelForm):
//	    class Meta: model = Book
//	BookForm().instance  # a Book, and so is what Django's save returns
func (r *resolver) formRow(key lookupKey) (rows value) {
	if !r.models.isReady || r.texts[key.name] != frameworks.FormInstance {
		return empty
	}
	for _, c := range key.class.suppliers(key.exact) {
		if model := r.classVariable(r.optionsOf(c), frameworks.ModelOption); !model.isMissing() && (c == key.class || !key.class.derivesFrom(c)) {
			rows = r.union(rows, r.rowsOfClasses(model.value(r)))
		}
	}
	return r.projectPart(rows)
}
