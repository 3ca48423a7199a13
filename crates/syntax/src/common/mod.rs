//! One small tree for every language, for rules that need not know the grammars.

pub mod lower;
pub mod tree;
