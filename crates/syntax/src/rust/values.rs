//! Simple values of a type, going by its name, to stand in for a function's body.

use syn::{GenericArgument, PathArguments, PathSegment, Type, TypeParamBound};

pub const DEFAULT: &str = "Default::default()";

pub fn of(ty: &Type) -> Vec<String> {
    match ty {
        Type::Paren(it) => of(&it.elem),
        Type::Path(it) => it.path.segments.last().map(named).unwrap_or_default(),
        Type::Tuple(it) => tuples(it),
        Type::Array(_) => list(&[DEFAULT]),
        Type::Reference(it) => match &*it.elem {
            Type::Path(name) if name.path.is_ident("str") => list(&["\"\"", "\"incisor\""]),
            Type::Slice(_) if it.mutability.is_some() => list(&["&mut []"]),
            Type::Slice(_) => list(&["&[]"]),
            other => wrap("Box::leak(Box::new(", of(other), "))"),
        },
        Type::ImplTrait(it) if it.bounds.iter().any(is_iterator) => list(&["std::iter::empty()"]),
        _ => Vec::new(),
    }
}

fn named(segment: &PathSegment) -> Vec<String> {
    let inner = || first_argument(segment).map_or_else(|| list(&[DEFAULT]), of);
    match segment.ident.to_string().as_str() {
        "bool" => list(&["true", "false"]),
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => list(&["0", "1"]),
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => list(&["0", "1", "-1"]),
        "f32" | "f64" => list(&["0.0", "1.0", "-1.0"]),
        "String" => list(&["String::new()", "\"incisor\".into()"]),
        "Ordering" => wrap("Ord::cmp(", list(&["&0, &1", "&0, &0", "&1, &0"]), ")"),
        "Option" => [list(&["None"]), wrap("Some(", inner(), ")")].concat(),
        "Vec" => [list(&["Vec::new()"]), wrap("vec![", inner(), "]")].concat(),
        name @ ("Box" | "Rc" | "Arc") => wrap(&format!("{name}::new("), inner(), ")"),
        name if name.ends_with("Result") => wrap("Ok(", inner(), ")"),
        _ => list(&[DEFAULT]),
    }
}

/// Each value of each part appears once, since all combinations would be too many.
fn tuples(tuple: &syn::TypeTuple) -> Vec<String> {
    let parts: Vec<Vec<String>> = tuple.elems.iter().map(of).collect();
    if parts.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let comma = if parts.len() == 1 { "," } else { "" };
    let nth = |n: usize| {
        let values: Vec<&str> = parts.iter().map(|part| &*part[n % part.len()]).collect();
        format!("({}{comma})", values.join(", "))
    };
    (0..parts.iter().map(Vec::len).max().unwrap_or(1)).map(nth).collect()
}

fn first_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

fn is_iterator(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(it) if super::parse::last_name(&it.path).ends_with("Iterator"))
}

fn list(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.to_owned()).collect()
}

fn wrap(before: &str, values: Vec<String>, after: &str) -> Vec<String> {
    values.iter().map(|value| format!("{before}{value}{after}")).collect()
}
