//! Outlines alone, as an embedder gives them. `tests/test_impact.py` covers what needs a real parser.

use super::*;
use crate::index::testing::{build, document};
use crate::store::MemoryStore;
use crate::wit::analysis::{
    Binding, BindingKind, BindingTraits, Mention, Scope, ScopeKind, Structure, Term,
};

fn trace(files: &[(&str, &str)], target: &str, depth: u32) -> Result<Impact> {
    let store = MemoryStore::default();
    build(&store, files);
    let is_file = files.iter().any(|(path, _)| *path == target);
    let mut trace = Inquiry::new(target.into(), is_file, depth);
    assert!(trace.finish().is_err());
    while let Some(trail) = trace.leads(&store)? {
        let read = files.iter().filter(|(path, _)| trail.files.iter().any(|it| it == path));
        let documents: Vec<_> = read.map(|(path, text)| document(path, text)).collect();
        trace.follow(documents.into_iter().map(unanalysed).collect())?;
    }
    assert!(trace.follow(Vec::new()).is_err());
    trace.finish()
}

/// Each dependent's distance and file, and `?` if it is uncertain.
fn places(files: &[(&str, &str)], target: &str, depth: u32) -> Vec<String> {
    let place = |(distance, it): &(u32, Dependent)| {
        format!("{distance} {}{}", it.path, if it.certain { "" } else { "?" })
    };
    trace(files, target, depth).unwrap().dependents.iter().map(place).collect()
}

#[test]
fn a_cycle_is_followed_once_and_to_the_depth_asked_for() {
    let files = [("cart.py", "import web"), ("shop.py", "import cart"), ("web.py", "import shop")];
    assert_eq!(places(&files, "cart.py", 0), [""; 0]);
    assert_eq!(places(&files, "cart.py", 1), ["1 shop.py"]);
    assert_eq!(places(&files, "cart.py", u32::MAX), ["1 shop.py", "2 web.py"]);
}

#[test]
fn doubt_is_passed_on() {
    let files = [
        ("cart.py", "def add_item"),
        ("shop.py", "def buy\ncall add_item"),
        ("web.py", "import shop\ndef post\ncall buy"),
    ];
    assert_eq!(places(&files, "buy", 2), ["1 web.py"]);
    assert_eq!(places(&files, "add_item", 2), ["1 shop.py?", "2 web.py?"]);
}

#[test]
fn a_target_is_told_by_its_definitions() {
    let files = [("cart.py", "def total\ndef total\ndef save\ncall dumps"), ("db.py", "def save")];
    let told = |target| trace(&files, target, 1).map(|impact| impact.resolution);
    use Resolution::*;
    assert_eq!(
        ["total", "save", "db.py", "dumps"].map(told),
        [Exact, Ambiguous, File, External].map(Ok)
    );
    assert!(
        matches!(told("absent"), Err(Error::InvalidInput(why)) if why.contains("no indexed file"))
    );
}

#[test]
fn too_many_dependents_are_listed_but_not_all_followed() {
    let paths: Vec<_> = (0..=MAX_INDIRECT_TARGETS).map(|n| format!("user{n}.py")).collect();
    let mut files = vec![("cart.py", "")];
    files.extend(paths.iter().map(|path| (&**path, "import cart")));
    for (files, depth, truncated) in
        [(&files[..], 1, false), (&files[..], 2, true), (&files[..paths.len()], 2, false)]
    {
        let impact = trace(files, "cart.py", depth).unwrap();
        assert_eq!((impact.dependents.len(), impact.truncated), (files.len() - 1, truncated));
    }
}

#[test]
fn a_variable_is_found_by_its_word_and_a_method_by_its_receiver() {
    use crate::wit::types::{Symbol, SymbolKind};
    let symbol = |name: &str, kind, line, last_line| Symbol {
        name: name.into(),
        kind,
        first_line: line,
        line,
        last_line,
    };
    let mut cart =
        document("cart.py", "LIMIT = 3\nclass Cart:\n  def add(): LIMIT\n  def fill(): self.add()");
    let outline = cart.outline.as_mut().unwrap();
    outline.symbols = vec![
        symbol("LIMIT", SymbolKind::Variable, 1, 1),
        symbol("Cart", SymbolKind::Class, 2, 4),
        symbol("add", SymbolKind::Function, 3, 3),
        symbol("fill", SymbolKind::Function, 4, 4),
    ];
    let kind = crate::wit::types::ReferenceKind::MemberCall;
    outline.references.push(crate::wit::types::Reference { name: "add".into(), kind, line: 4 });
    let (store, documents) =
        (MemoryStore::default(), [cart, document("till.py", "import cart\nprint(cart.LIMIT)")]);
    let batch = index::add(&store, &documents).unwrap();
    index::commit(&store, &[batch], index::testing::listing(&documents), 0.0).unwrap();
    let found = |target| {
        let places = among(&store, target, &documents).unwrap().places;
        places.into_iter().map(|it| (it.path, it.line, it.certain)).collect::<Vec<_>>()
    };
    assert_eq!(
        found("LIMIT"),
        [("cart.py".into(), Some(3), true), ("till.py".into(), Some(2), true)]
    );
    assert_eq!(found("Cart.add"), [("cart.py".into(), Some(4), true)]);
    assert_eq!(leads(&store, "cart.py").unwrap().files, ["till.py"]);

    let unindexed = [documents[0].clone(), document("new.py", "import cart\ncart.LIMIT")];
    for target in ["LIMIT", "cart.py"] {
        let last = among(&store, target, &unindexed).unwrap().places.pop().unwrap();
        assert_eq!((&*last.path, last.certain), ("new.py", true));
    }
}

/// Scopes, bindings and terms that refer to each other at random, with positions below `limit`.
fn tangle(random: &mut fastrand::Rng, limit: u32) -> Structure {
    const EACH: u32 = 12;
    let name = |random: &mut fastrand::Rng| {
        random.choice(["seek", "a", "b", "default", "="]).unwrap().to_owned()
    };
    let maybe = |random: &mut fastrand::Rng| random.bool().then(|| random.u32(..limit));
    let mut structure = Structure { scopes: Vec::new(), bindings: Vec::new(), terms: Vec::new() };
    for at in 0..EACH {
        use {BindingKind as B, ScopeKind as S};
        structure.scopes.push(Scope {
            kind: random.choice([S::Block, S::Function, S::Members, S::Namespace]).unwrap(),
            parent: random.u32(..at.max(1)),
            owner: maybe(random),
            bases: [maybe(random), maybe(random)].into_iter().flatten().collect(),
            extends: maybe(random),
            opened: maybe(random).into_iter().collect(),
            returns: maybe(random),
        });
        structure.bindings.push(Binding {
            name: name(random),
            kind: random
                .choice([B::Function, B::Class, B::Namespace, B::Variable, B::Alias])
                .unwrap(),
            traits: BindingTraits::from_bits_truncate(random.u8(..)),
            scope: random.u32(..limit),
            line: random.u32(..3),
            declaration: (random.u32(..9), random.u32(..9)),
            value: maybe(random),
            body: maybe(random),
            holder: maybe(random),
        });
        let (relation, is_type) =
            (random.choice([Relation::Calls, Relation::Uses]).unwrap(), random.bool());
        let mention =
            Mention { name: name(random), line: 1, offset: random.u32(..9), relation, is_type };
        let (a, b) = (random.u32(..limit), random.u32(..limit));
        let terms = [
            Term::Name((a, mention.clone())),
            Term::Member((a, mention.clone())),
            Term::Member((b, mention)),
            Term::Call(a),
            Term::Element(a),
            Term::Collection(a),
            Term::Parts(vec![a, b]),
            Term::Either(vec![a, b]),
            Term::Generic((a, vec![b])),
            Term::Module(
                random.choice(["./a", "./b", "a", "a/b/seek", "", "../.."]).unwrap().into(),
            ),
            Term::This(a),
            Term::Base(a),
            Term::Body(a),
        ];
        structure.terms.push(random.choice(terms).unwrap());
    }
    structure
}

#[test]
fn any_structure_gets_an_answer_or_a_refusal() {
    let (mut answered, mut refused) = (0, 0);
    for seed in 0..3000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let extension =
            random.choice(["py", "ts", "go", "rs", "kt", "cs", "rb", "cpp", "ex", "lua"]).unwrap();
        let paths = ["a", "b"].map(|stem| format!("{stem}.{extension}"));
        let files = paths.each_ref().map(|path| (&**path, "def seek\nimport ./a"));
        let store = MemoryStore::default();
        build(&store, &files);
        let target = random.choice(["seek", "a.seek", &paths[0]]).unwrap();
        let mut inquiry = Inquiry::new(target.into(), false, 2);
        let limit = if seed % 10 == 0 { 13 } else { 12 };
        let outcome = (|| {
            while inquiry.leads(&store)?.is_some() {
                let parsed = |(path, text)| Parsed {
                    structure: Some(tangle(random, limit)),
                    ..unanalysed(document(path, text))
                };
                inquiry.follow(files.map(parsed).into())?;
            }
            Ok(inquiry.matches(10))
        })();
        match outcome {
            Ok(_) => answered += 1,
            Err(Error::InvalidInput(why)) if limit == 13 && why.contains("out of range") => {
                refused += 1
            }
            Err(error) => panic!("seed {seed}: {error:?}"),
        }
    }
    assert!(answered >= 2700 && refused > 200, "{answered}, {refused}");
}
