package extract

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkGrowth extracts generated files of two sizes. The larger should take four times as long.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range []struct{ name, start, step string }{
		{"elifs", "def f(x):\n    if x: pass\n", "    elif x == %[1]d: y%[1]d = f(x)\n"},
		{"globals", "", "import e%[1]d\ndef f%[1]d():\n    global g%[1]d\n"},
		{"classes", "T = {}\n", "class M%[1]d:\n    def get(self): return self.a\nT['k%[1]d'] = M%[1]d()\n"},
	} {
		for _, size := range []int{4000, 16000} {
			b.Run(fmt.Sprint(shape.name, "/", size), func(b *testing.B) {
				var text strings.Builder
				text.WriteString(shape.start)
				for i := range size {
					fmt.Fprintf(&text, shape.step, i)
				}
				for b.Loop() {
					new(Extractor).Extract([]byte(text.String()))
				}
			})
		}
	}
}
