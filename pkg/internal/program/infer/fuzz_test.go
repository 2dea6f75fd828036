package infer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/python/extract"
)

// FuzzResolve checks that no module, even one that imports itself, makes resolving panic or give a site that is out of range.
func FuzzResolve(f *testing.F) {
	paths, err := filepath.Glob("testdata/rules/*.py")
	require.NoError(f, err)
	require.NotEmpty(f, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte("from m import *\nfrom m import A as B\nclass A(B, A): x = A.x\nA = A().x = [A]\nwhile A: A = A[0](A), {A: A}\n"))
	f.Add([]byte(`import blinker, click, typer
from typing import Annotated
from celery import shared_task
from django.conf import settings
from fastapi import APIRouter, Depends
INSTALLED_APPS = [settings.INSTALLED_APPS, getattr(settings, "INSTALLED_" + x)]
router, app, sent = APIRouter(dependencies=[Depends(f)]), typer.Typer(), blinker.signal("a")
Needs = Annotated[Needs, Depends()]
@router.get("/")
@sent.connect
@shared_task(bind=True)
@f.group()
@click.group()
def f(self, a: Needs, b=Depends(f)):
    f.delay(sent.send(f), {"task": "m.f"})
    router.dependency_overrides[f] = f
router.include_router(router), app.add_typer(app), f.add_command(f), app.invoke(app, ["f"])
`))
	var extractor extract.Extractor
	f.Fuzz(func(t *testing.T, data []byte) {
		file := extractor.Extract(data)
		if file.Problem != nil {
			require.NotContains(t, file.Problem.Reason, "internal error")
		}
		groups := 0
		graph := infer.Resolve(imports.Resolve(imports.Input{Files: []imports.File{{Path: "m.py", Facts: file}}}), nil, func(group int, site infer.Site) {
			groups = max(groups, group+1)
			if site.Line < 1 || int(site.Line) > file.Lines || int(site.Owner) >= len(file.Symbols) {
				t.Fatalf("site out of range: %+v", site)
			}
		})
		assert.Len(t, graph.Groups, groups)
	})
}
