//! Words that any prompt or lesson may hold, whatever it is about.
//!
//! A project with three lessons has no statistics that could tell `npm` from `use`, so this list does.

use crate::text::{Term, Tokenizer};

const WORDS: &str = "
    able actually add again agent already also always answer anything app application ask avoid
    back bad before best better big break bug build call careful case change check class clean
    code command context correct correction create current data day default delete different
    directory discovery do document don done dont each easy edit else end ensure error even
    ever every everything example exist fail failure feature file find fine first fix folder
    follow function get give go good great happen hello help hi high idea implement important
    include instead issue just keep know last later learn leave lesson let like line list
    little long look lot low main make many matter mean message method might module move much
    must name need never new next note nothing now number ok okay old once one only open option
    order out output own package part pass pattern people place please point possible prefer
    problem program project put question quick rather rationale read ready really reason
    remember remove repo repository result return right rule run same say see set show simple
    small solution something start step still stop stuff support sure system take task tell
    test thank thing think time today tool try turn two type up update use user value want way
    well work write wrong yes";

/// Their terms, sorted.
pub fn terms(tokenizer: &mut Tokenizer) -> Vec<Term> {
    let mut terms: Vec<_> = tokenizer.collect(WORDS);
    terms.sort_unstable();
    terms.dedup();
    terms
}
