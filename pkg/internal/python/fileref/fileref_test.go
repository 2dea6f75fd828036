package fileref

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func show(refs []Ref) string {
	kinds := strings.Fields("dotted module script in-module inline attribute variable tag filter callee endpoint route library include name member import")
	var shown []string
	for _, ref := range refs {
		shown = append(shown, kinds[ref.Kind]+" "+ref.Text+map[bool]string{true: "?"}[ref.MayBeData])
	}
	return strings.Join(shown, ", ")
}

func TestInConfig(t *testing.T) {
	for text, want := range map[string]string{
		"DATABASE=app.db\nrm app.log":                                                      "dotted app.db?, dotted app.log?",
		`{"shop.cart": "Your cart", "shop.web": {"level": 1}}`:                             "dotted shop.cart?, dotted shop.web",
		"url: ${server.port} ${{ matrix.os }} ${get_class:nets.Wide} ${APP:-shop.web:app}": "dotted nets.Wide, dotted shop.web:app",
		"image: server:app\nFROM server:app":                                               "",
		"celery -A shop worker\nFLASK_APP=web\npython -mtool":                              "module shop, module web, module tool",
		"helm list -A shop\nmodule: web":                                                   "module shop?, module web?",
		"mail: me@shop.web":                                                                "",
		"[uwsgi]\nmodule = web":                                                            "module web",
		"python -m pytest -m slow\ngit commit -m fix":                                      "module pytest",
		`python -c "import shop; from web import go"`:                                      "inline shop, inline web",
		"handler: shop/cart.load\npytest t/a.py::test_b a/b.json":                          "in-module cart.load, in-module a.py::test_b",
		"\t./bin/seed --all\npython bin/tool\n- src/a.py":                                  "script ./bin/seed, script bin/tool",
		"_target_: nets.wide.Wide":                                                         "dotted nets.wide.Wide",
		"shop.cart:\n  level: INFO":                                                        "dotted shop.cart",
		`CMD ["python", "-m", "shop"]`:                                                     "module shop",
		"command:\n  - python\n  - -m\n  - shop.cli":                                       "module shop.cli",
		"gunicorn --app=shop.web:create(debug)":                                            "dotted shop.web:create",
		"stream: ext://shop.logs.stream":                                                   "dotted shop.logs.stream",
		"f: !!python/name:shop.cart.total":                                                 "dotted shop.cart.total",
		"use = call:shop.web:main":                                                         "dotted shop.web:main",
		"python3 -u tools/seed.py && flake8 shop/a.py":                                     "script tools/seed.py",
		"url: https://shop.example/a.b  # shop.cart":                                       "",
		"; shop.cart\n// shop.cart\nversion = 1.2":                                         "",
		`colour: "a #1", hook: shop.cart`:                                                  "dotted shop.cart",
		"image: my-shop.cart\r\nhook: shop.cart\r\nx: 1":                                   "dotted shop.cart",
	} {
		assert.Equal(t, want, show(InConfig(text)), text)
	}
}

func TestInTemplate(t *testing.T) {
	for text, want := range map[string]string{
		"total {{ cart.items.0.total|money:rate }} total":          "variable cart, attribute items, attribute total, filter money, variable rate",
		`{%- set x = cart["total"] -%}`:                            "tag set, variable cart, attribute total",
		`{{ carts|map(attribute="owner.name") }}`:                  "variable carts, filter map, attribute owner, attribute name",
		`{{ request.endpoint == "shop.cart" }}`:                    "variable request, attribute endpoint, endpoint shop.cart?",
		`{% url "cart" pk=cart.pk as link %}`:                      "tag url, route cart, variable cart, attribute pk",
		"{% regroup orders by status as groups %}":                 "tag regroup, variable orders, attribute status",
		"{% load i18n shop_tags %}{% load badge from shop_tags %}": "tag load, library i18n, library shop_tags, tag load, tag badge, filter badge, library shop_tags",
		`{{ url_for("shop.cart") }}{{ x|map("money") }}`:           "callee url_for, endpoint shop.cart, variable x, filter map, callee money",
		"{% filter upper|money %}":                                 "tag filter, filter upper, filter money",
		"{% extends 'base.html' %}{% block total %}":               "tag extends, include base.html, tag block",
		`{{ f({"a": {"b": "}}"}}).total }}`:                        "callee f, attribute total",
		"{{ cart\n  .total }}":                                     "variable cart, attribute total",
		"{# {{ a }} #}{% comment %}{{ b }}{% endcomment %}{{ c }}": "variable c",
		"{% raw %}{{ a }}{% endraw %}{{ open {{ b }}":              "variable b",
		"a {#id} b\n{{ c }} #}":                                    "variable c",
	} {
		assert.Equal(t, want, show(InTemplate(text)), text)
	}
}

func TestInCython(t *testing.T) {
	assert.Equal(t, "name from, import from, name a, member b, import b, name cimport, import cimport, name c, import c", show(InCython("from a.b cimport c # d")))
	assert.Equal(t, "name def, member run, name x, name x, member go", show(InCython("  def run(x): x.go('''\nno\n''')")))
}

func FuzzRefs(f *testing.F) {
	for _, seed := range []string{"{{ a.b|c }}{% load d %}{# e #}", "a: b.c:d # e\npython -m f g.py", "from a cimport b\n  def c('d'): e.f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(string) []Ref{InConfig, InTemplate, InCython} {
			for _, ref := range read(text) {
				require.True(t, strings.HasPrefix(text[ref.Offset:], ref.Text), "%q is not at its offset", ref.Text)
			}
		}
	})
}
