use super::layout::Role;
use std::path::Path;
pub struct Layout<'a>(std::marker::PhantomData<&'a ()>);
impl<'a> Layout<'a> {
    pub fn new(_: &'a Path, _: &'a [String]) -> Self {
        Self(std::marker::PhantomData)
    }
    pub fn role(&self, _: &str) -> Role {
        Role::Auxiliary
    }
}
