//! The routes files, and what they declare for each other: constants, methods and engines.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::syntax::ruby::{Block, Call, Expr, Role, Ruby};

#[derive(Clone, Copy)]
pub struct RouteFile<'a> {
    pub path: &'a str,
    pub ruby: &'a Ruby,
}

/// Gives the literal that a constant of the application holds or, with the name of a class method of
/// that constant, the literal that the method returns.
pub type Literals<'a> = &'a dyn Fn(&str, Option<&str>) -> Option<&'a Expr>;

/// A block or a method's body, with the index of its file.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub file: usize,
    pub block: &'a Block,
}

#[derive(Default)]
pub struct Files<'a> {
    pub paths: Vec<Arc<str>>,
    pub top_levels: Vec<Code<'a>>,
    /// By the last part of the name.
    pub constants: FxHashMap<&'a str, &'a Expr>,
    /// By name, each with its owner.
    methods: FxHashMap<&'a str, Vec<(&'a str, Code<'a>)>>,
    /// Each `Name::Engine.routes.draw` block.
    pub engines: Vec<(&'a str, Code<'a>)>,
}

impl<'a> Files<'a> {
    pub fn index(files: &[RouteFile<'a>]) -> Self {
        let mut index = Self::default();
        for &RouteFile { path, ruby } in files {
            let Some(top_level) = ruby.bodies.first() else {
                continue;
            };
            let file = index.paths.len();
            index.paths.push(path.into());
            index.top_levels.push(Code {
                file,
                block: &top_level.block,
            });
            index.constants.extend(
                ruby.assignments
                    .iter()
                    .map(|assignment| (last_part(&assignment.name), &assignment.value)),
            );
            for body in &ruby.bodies {
                if let Role::Method { name, singleton } = &body.role {
                    let owner = if *singleton {
                        last_part(&ruby.scopes[body.scope].name)
                    } else {
                        ""
                    };
                    index.methods.entry(name).or_default().push((
                        owner,
                        Code {
                            file,
                            block: &body.block,
                        },
                    ));
                }
            }
            top_level.block.code.each_call(&mut |call| {
                if let (Some(engine), Some(block)) = (engine_of(call), &call.block) {
                    index.engines.push((engine, Code { file, block }));
                }
            });
        }
        index
    }

    /// `owner` is the last part of the class's name for a class method, and otherwise empty.
    pub fn method(&self, owner: &str, name: &str) -> Option<Code<'a>> {
        self.methods
            .get(name)?
            .iter()
            .rfind(|(own_owner, _)| *own_owner == owner)
            .map(|&(_, code)| code)
    }

    /// The file that `draw(name)` or `load(name)` means in the file `from`: the nearest that fits.
    pub fn find(&self, name: &str, from: usize) -> Option<usize> {
        let name = name
            .rsplit("routes/")
            .next()
            .unwrap_or(name)
            .trim_end_matches(".rb");
        let ending = format!("/routes/{name}.rb");
        let shared = |path: &str| {
            path.bytes()
                .zip(self.paths[from].bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        (0..self.paths.len())
            .filter(|&file| self.paths[file].ends_with(&ending))
            .max_by_key(|&file| shared(&self.paths[file]))
    }
}

/// The engine whose routes `call` opens.
pub fn engine_of(call: &Call) -> Option<&str> {
    let owner = match call.receiver.as_ref()? {
        Expr::Call(routes) if routes.name == "routes" => routes.receiver.as_ref()?,
        owner if call.name == "routes" || call.name == "add_routes" => owner,
        _ => return None,
    };
    owner
        .class_name()
        .map(|name| name.trim_start_matches("::"))
        .filter(|name| name.ends_with("Engine"))
}

pub fn last_part(constant: &str) -> &str {
    constant.rsplit("::").next().unwrap_or(constant)
}
