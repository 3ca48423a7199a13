//! The files that a file declares as modules, whether or not a build takes them in.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Item, ItemMod, Lit, Meta, Token};

use super::cfg::Cfg;
use super::parse::{self, last_name};
use crate::{ParseError, nesting};

pub struct Module {
    /// Where it may be, from the folder of the file that declares it.
    pub files: Vec<PathBuf>,
    /// Its file comes from `#[path]`, so its own modules lie beside it.
    pub is_named: bool,
    /// It is built only if all of these hold.
    pub conditions: Vec<Cfg>,
}

/// `folder` holds the file's modules: `a` for `a.rs`, and empty for a `mod.rs` or a crate's root.
/// Of macros, only `cfg_if!` and `cfg_select!` are looked into.
pub fn modules(text: &str, folder: &str) -> Result<Vec<Module>, ParseError> {
    nesting::with_room_for(text, || {
        let (_, file) = parse::file(text)?;
        let top = Scope { folder: folder.into(), is_inline: false, conditions: Vec::new() };
        Ok(top.under(file.attrs.iter().filter_map(Cfg::of)).modules(&file.items))
    })
}

#[derive(Clone)]
struct Scope {
    folder: PathBuf,
    is_inline: bool,
    conditions: Vec<Cfg>,
}

impl Scope {
    fn under(&self, more: impl IntoIterator<Item = Cfg>) -> Self {
        let mut inner = self.clone();
        inner.conditions.extend(more);
        inner
    }

    fn modules(&self, items: &[Item]) -> Vec<Module> {
        let of_item = |item: &Item| match item {
            Item::Mod(it) => self.under(it.attrs.iter().filter_map(Cfg::of)).declared_by(it),
            Item::Macro(it) if ["cfg_if", "cfg_select"].contains(&&*last_name(&it.mac.path)) => {
                self.under(it.attrs.iter().filter_map(Cfg::of)).in_arms(it.mac.tokens.clone())
            }
            _ => Vec::new(),
        };
        items.iter().flat_map(of_item).collect()
    }

    fn declared_by(mut self, module: &ItemMod) -> Vec<Module> {
        let usual = self.folder.join(module.ident.unraw().to_string());
        if let Some((_, items)) = &module.content {
            return Self { folder: usual, is_inline: true, ..self }.modules(items);
        }
        let base = if self.is_inline { self.folder.clone() } else { Path::new("").into() };
        let mut found = Vec::new();
        for (cfg, path) in module.attrs.iter().filter_map(named_path) {
            let conditions = self.under(cfg.clone()).conditions;
            found.push(Module { files: vec![base.join(path)], is_named: true, conditions });
            let Some(cfg) = cfg else { return found };
            self.conditions.push(Cfg::Not(cfg.into()));
        }
        let files = vec![usual.join("mod.rs"), usual.with_extension("rs")];
        found.push(Module { files, is_named: false, conditions: self.conditions });
        found
    }

    /// The first arm whose predicate holds is built.
    fn in_arms(mut self, tokens: TokenStream) -> Vec<Module> {
        let (mut found, mut head) = (Vec::new(), Vec::new());
        for token in tokens {
            match token {
                TokenTree::Group(arm) if arm.delimiter() == Delimiter::Brace => {
                    let cfg = predicate.parse2(head.drain(..).collect()).ok().flatten();
                    if let Ok(file) = syn::parse2::<syn::File>(arm.stream()) {
                        found.extend(self.under(cfg.clone()).modules(&file.items));
                    }
                    self.conditions.extend(cfg.map(|cfg| Cfg::Not(cfg.into())));
                }
                other => head.push(other),
            }
        }
        found
    }
}

/// Of `else if #[cfg(P)]`, or of `P =>`.
fn predicate(head: ParseStream) -> syn::Result<Option<Cfg>> {
    head.parse::<Option<Token![,]>>()?;
    head.parse::<Option<Token![else]>>()?;
    if head.parse::<Option<Token![if]>>()?.is_some() {
        return Ok(Attribute::parse_outer(head)?.first().and_then(Cfg::of));
    }
    let predicate: Expr = head.parse()?;
    head.parse::<Token![=>]>()?;
    Ok(Cfg::read(&predicate))
}

/// Of `#[path = "…"]`, or of `#[cfg_attr(P, path = "…")]`.
fn named_path(attribute: &Attribute) -> Option<(Option<Cfg>, String)> {
    let conditional = |input: ParseStream| {
        let predicate: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        Ok((Cfg::read(&predicate), input.parse_terminated(syn::parse::Parse::parse, Token![,])?))
    };
    let (cfg, metas): (_, Vec<Meta>) = if attribute.path().is_ident("cfg_attr") {
        attribute.parse_args_with(conditional).map(|(cfg, all)| (cfg, Vec::from_iter(all))).ok()?
    } else {
        (None, vec![attribute.meta.clone()])
    };
    let path = metas.iter().find(|meta| meta.path().is_ident("path"))?;
    match &path.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) => Some((cfg, path.value())),
        _ => None,
    }
}
