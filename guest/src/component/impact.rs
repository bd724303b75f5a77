//! The exports that follow dependents.

use std::cell::RefCell;

use super::{Component, store};
use crate::error::Result;
use crate::impact::{Inquiry, unanalysed};
use crate::wit::analysis::Parsed;
use crate::wit::graph::TextMatch;
use crate::wit::index::Batch;
use crate::wit::navigate::Trail;
use crate::wit::tracing::Impact;
use crate::wit::types::Document;
use crate::{index, wit};

impl wit::graph::Guest for Component {
    type Inquiry = RefCell<Inquiry>;

    fn add(files: Vec<Parsed>) -> Result<Batch> {
        index::add(&store()?, &files)
    }
}

impl wit::graph::GuestInquiry for RefCell<Inquiry> {
    fn new(target: String, is_file: bool, depth: u32) -> Self {
        Inquiry::new(target, is_file, depth).into()
    }

    fn leads(&self) -> Result<Option<Trail>> {
        self.borrow_mut().leads(&store()?)
    }

    fn follow(&self, files: Vec<Parsed>) -> Result<()> {
        self.borrow_mut().follow(files)
    }

    fn finish(&self) -> Result<Impact> {
        self.borrow().finish()
    }

    fn matches(&self, limit: u32) -> Vec<TextMatch> {
        self.borrow().matches(limit as usize)
    }

    fn notes(&self) -> Vec<String> {
        self.borrow().notes()
    }
}

impl wit::tracing::Guest for Component {
    type Trace = Trace;
}

/// An inquiry that is given outlines alone.
pub struct Trace(RefCell<Inquiry>);

impl wit::tracing::GuestTrace for Trace {
    fn new(target: String, is_file: bool, depth: u32) -> Self {
        Self(Inquiry::new(target, is_file, depth).into())
    }

    fn leads(&self) -> Result<Option<Trail>> {
        self.0.borrow_mut().leads(&store()?)
    }

    fn follow(&self, documents: Vec<Document>) -> Result<()> {
        self.0.borrow_mut().follow(documents.into_iter().map(unanalysed).collect())
    }

    fn finish(&self) -> Result<Impact> {
        self.0.borrow().finish()
    }
}
