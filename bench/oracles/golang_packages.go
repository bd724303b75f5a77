// Type-checks a repository's modules from source, with the standard library and no downloads.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	// The go command skips these folders.
	skipped = regexp.MustCompile(`(^|/)(testdata|vendor|[._][^/]*)/`)
)

type goPackage struct {
	importPath                  string
	files, tests, externalTests []*ast.File
	checked                     *types.Package
}

type repository struct {
	fset     *token.FileSet
	standard types.Importer
	packages []*goPackage
	byImport map[string]*goPackage
}

func load(paths []string) *repository {
	fset := token.NewFileSet()
	repo := &repository{fset, importer.ForCompiler(fset, "source", nil), nil, map[string]*goPackage{}}
	for _, name := range paths {
		if !strings.HasSuffix(name, ".go") || skipped.MatchString(name) {
			continue
		}
		if built, _ := build.Default.MatchFile(path.Dir(name), path.Base(name)); !built {
			continue
		}
		file, err := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Print(err)
			continue
		}
		id := importPath(path.Dir(name))
		pkg := repo.byImport[id]
		if pkg == nil {
			pkg = &goPackage{importPath: id}
			repo.byImport[id] = pkg
			repo.packages = append(repo.packages, pkg)
		}
		switch {
		case !strings.HasSuffix(name, "_test.go"):
			pkg.files = append(pkg.files, file)
		case strings.HasSuffix(file.Name.Name, "_test"):
			pkg.externalTests = append(pkg.externalTests, file)
		default:
			pkg.tests = append(pkg.tests, file)
		}
	}
	return repo
}

// importPath goes by the nearest go.mod.
func importPath(folder string) string {
	text, _ := os.ReadFile(path.Join(folder, "go.mod"))
	if module := moduleLine.FindSubmatch(text); module != nil {
		return string(module[1])
	}
	if folder == "." {
		return folder
	}
	return importPath(path.Dir(folder)) + "/" + path.Base(folder)
}

func (repo *repository) path(file *ast.File) string {
	return repo.fset.File(file.Pos()).Name()
}

func (repo *repository) Import(name string) (*types.Package, error) {
	if pkg := repo.byImport[name]; pkg != nil {
		if pkg.checked == nil {
			pkg.checked = repo.check(name, pkg.files, nil)
		}
		return pkg.checked, nil
	}
	if host, _, _ := strings.Cut(name, "/"); strings.Contains(host, ".") {
		return nil, fmt.Errorf("%s is a third party's", name)
	}
	return repo.standard.Import(name)
}

func (repo *repository) checkWithTests(pkg *goPackage) ([]*ast.File, *types.Info) {
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	files := slices.Concat(pkg.files, pkg.tests)
	withTests := repo.check(pkg.importPath, files, info)
	// External tests see what the package's own tests export. No other package may keep that view.
	for _, file := range pkg.externalTests {
		for _, spec := range file.Imports {
			repo.Import(strings.Trim(spec.Path.Value, "\"`"))
		}
	}
	plain := pkg.checked
	if len(pkg.tests) > 0 {
		pkg.checked = withTests
	}
	repo.check(pkg.importPath+"_test", pkg.externalTests, info)
	pkg.checked = plain
	return slices.Concat(files, pkg.externalTests), info
}

// check goes on past errors, which every missing third-party package causes.
func (repo *repository) check(name string, files []*ast.File, info *types.Info) *types.Package {
	config := types.Config{Importer: repo, Error: func(error) {}, IgnoreFuncBodies: info == nil}
	pkg, _ := config.Check(name, repo.fset, files, info)
	return pkg
}
