//! The mutants that the engine hands to a runner.

use incisor_model::{Mutant, Switch};

#[derive(Debug)]
pub struct SourceFile {
    pub path: String,
    /// The language's name in the report.
    pub language: String,
    pub text: String,
    pub mutants: Vec<Mutant>,
}

/// A mutant that is to be judged. Its switch is its position among the project's targets.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub file: &'a SourceFile,
    pub mutant: &'a Mutant,
}

impl<'a> Target<'a> {
    pub fn expectation(&self) -> Option<&'a incisor_model::Expectation> {
        self.mutant.expectation.as_deref()
    }

    /// The test files that it names, from the root.
    pub fn tests(&self) -> &'a [String] {
        self.expectation().map_or(&[], |it| &it.tests)
    }

    pub fn mutated_text(&self) -> String {
        let edit = &self.mutant.mutation;
        edit.span.splice(&self.file.text, &edit.replacement)
    }
}

/// Each file's targets, with their switches.
pub fn by_file<'a>(
    targets: &[Target<'a>],
) -> Vec<(&'a SourceFile, Vec<(Switch, &'a incisor_model::Mutation)>)> {
    let mut switches = 0..;
    targets
        .chunk_by(|a, b| a.file.path == b.file.path)
        .map(|chunk| {
            let numbered = chunk.iter().zip(&mut switches);
            (
                chunk[0].file,
                numbered.map(|(target, switch)| (switch, &target.mutant.mutation)).collect(),
            )
        })
        .collect()
}
