// The oracle for Go: go/types over the repository's source. truth.py has the protocol.
package main

import (
	"encoding/json"
	"go/ast"
	"go/token"
	"go/types"
	"log"
	"os"
	"strconv"
)

type place [2]any

type truth struct {
	Files      []string            `json:"files"`
	Importers  map[string][]string `json:"importers"`
	Uses       map[string][]place  `json:"uses"`
	Unresolved map[string][]place  `json:"unresolved"`
}

func main() {
	var paths []string
	if err := json.NewDecoder(os.Stdin).Decode(&paths); err != nil {
		log.Fatal(err)
	}
	repo := load(paths)
	found := truth{nil, map[string][]string{}, map[string][]place{}, map[string][]place{}}
	// By position, as a package is checked again with its tests and generics are instantiated.
	targets := map[token.Pos]string{}
	for _, pkg := range repo.packages {
		for _, file := range pkg.files {
			definitions(file, func(name *ast.Ident, owner string) {
				targets[name.Pos()] = repo.path(file) + ":" + owner + name.Name
			})
		}
		if len(pkg.files) > 0 {
			found.Importers[repo.path(pkg.files[0])] = []string{}
		}
	}
	for _, pkg := range repo.packages {
		files, info := repo.checkWithTests(pkg)
		for _, file := range files {
			found.Files = append(found.Files, repo.path(file))
			found.addImports(repo, file)
			found.addUses(repo, file, info, targets)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(found); err != nil {
		log.Fatal(err)
	}
}

func (found *truth) addImports(repo *repository, file *ast.File) {
	for _, spec := range file.Imports {
		name, _ := strconv.Unquote(spec.Path.Value)
		if pkg := repo.byImport[name]; pkg != nil && len(pkg.files) > 0 {
			target := repo.path(pkg.files[0])
			found.Importers[target] = append(found.Importers[target], repo.path(file))
		}
	}
}

func (found *truth) addUses(repo *repository, file *ast.File, info *types.Info, targets map[token.Pos]string) {
	ast.Inspect(file, func(node ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok {
			return true
		}
		here := place{repo.path(file), repo.fset.PositionFor(name.Pos(), false).Line}
		if object := info.Uses[name]; object != nil {
			if target, ok := targets[object.Pos()]; ok {
				found.Uses[target] = append(found.Uses[target], here)
			}
		} else if _, declares := info.Defs[name]; !declares {
			found.Unresolved[name.Name] = append(found.Unresolved[name.Name], here)
		}
		return true
	})
}

// definitions visits package-level names and methods. An owner is empty or ends with a dot.
func definitions(file *ast.File, visit func(name *ast.Ident, owner string)) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			visit(decl.Name, receiver(decl))
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						visit(name, "")
					}
				case *ast.TypeSpec:
					visit(spec.Name, "")
					if methods, ok := spec.Type.(*ast.InterfaceType); ok {
						for _, method := range methods.Methods.List {
							for _, name := range method.Names {
								visit(name, spec.Name.Name+".")
							}
						}
					}
				}
			}
		}
	}
}

func receiver(decl *ast.FuncDecl) (owner string) {
	if decl.Recv == nil {
		return ""
	}
	// The type's name comes first in `*T[K, V]`.
	ast.Inspect(decl.Recv.List[0].Type, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && owner == "" {
			owner = name.Name + "."
		}
		return owner == ""
	})
	return owner
}
