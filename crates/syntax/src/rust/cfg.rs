//! The predicates of `#[cfg(...)]`.

use std::fmt;

use syn::{Expr, Lit};

use super::parse::last_name;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cfg {
    /// As `rustc --print cfg` writes it: `unix`, or `feature="std"`.
    Set(String),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    Not(Box<Cfg>),
}

impl Cfg {
    pub fn feature(name: &str) -> Self {
        Self::Set(format!("feature=\"{name}\""))
    }

    /// `None` if that depends on an option of which `is_set` says `None`.
    pub fn holds(&self, is_set: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let unless_one_is = |decisive: bool, parts: &[Self]| {
            let values: Vec<_> = parts.iter().map(|part| part.holds(is_set)).collect();
            if values.contains(&Some(decisive)) {
                return Some(decisive);
            }
            (!values.contains(&None)).then_some(!decisive)
        };
        match self {
            Self::Set(option) => is_set(option),
            Self::All(parts) => unless_one_is(false, parts),
            Self::Any(parts) => unless_one_is(true, parts),
            Self::Not(part) => part.holds(is_set).map(|holds| !holds),
        }
    }

    pub(super) fn needs_test(&self) -> bool {
        match self {
            Self::Set(option) => option == "test" || option == "doctest",
            Self::All(parts) => parts.iter().any(Self::needs_test),
            Self::Any(parts) => !parts.is_empty() && parts.iter().all(Self::needs_test),
            Self::Not(_) => false,
        }
    }

    /// `None` for any other attribute.
    pub(super) fn of(attribute: &syn::Attribute) -> Option<Self> {
        Self::read(&attribute.parse_args().ok().filter(|_| last_name(attribute.path()) == "cfg")?)
    }

    /// The grammar of predicates is part of that of expressions.
    pub(super) fn read(predicate: &Expr) -> Option<Self> {
        let name = |expr: &Expr| match expr {
            Expr::Path(it) => Some(last_name(&it.path)),
            _ => None,
        };
        Some(match predicate {
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(it), .. }) if it.value => Self::All(Vec::new()),
            Expr::Lit(_) => Self::Any(Vec::new()),
            Expr::Assign(it) => {
                let Expr::Lit(syn::ExprLit { lit: Lit::Str(value), .. }) = &*it.right else {
                    return None;
                };
                Self::Set(format!("{}=\"{}\"", name(&it.left)?, value.value()))
            }
            Expr::Call(it) => {
                let mut parts: Vec<Self> = it.args.iter().map(Self::read).collect::<Option<_>>()?;
                match name(&it.func)?.as_str() {
                    "all" => Self::All(parts),
                    "any" => Self::Any(parts),
                    "not" => Self::Not(Box::new(parts.pop()?)),
                    _ => return None,
                }
            }
            other => Self::Set(name(other)?),
        })
    }
}

impl fmt::Display for Cfg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Set(option) => out.write_str(&option.replacen('=', " = ", 1)),
            Self::All(parts) => write!(out, "all({})", list(parts)),
            Self::Any(parts) => write!(out, "any({})", list(parts)),
            Self::Not(part) => write!(out, "not({part})"),
        }
    }
}
