//! Draws an application's routes, once for all the snapshots that agree on what shapes them.

use std::{
    cell::RefCell,
    sync::{Arc, LazyLock},
};

use itertools::Itertools;
use quick_cache::sync::Cache;

use super::{
    constants::Constants,
    files::{File, Files},
    inflector::Inflector,
    layout::{Area, Layout},
    routes::{RouteFile, Routes},
};
use crate::syntax::{
    Facts,
    ruby::{Expr, Role},
};

/// How many sets of routes are kept. A team's open branches seldom have more than a dozen.
const KEPT: usize = 64;

/// The application's folder, and the path and the address of the facts of each file that shapes the routes.
type Inputs = (String, Vec<(Arc<str>, Area, usize)>);

struct Drawing {
    routes: Arc<Routes>,
    /// What the routes asked of the application's classes, which another snapshot must answer alike.
    questions: Vec<Question>,
    /// Keeps the addresses in the [`Inputs`] from being used for other facts.
    _facts: Vec<Arc<Facts>>,
}

struct Question {
    constant: String,
    method: Option<String>,
    answer: Option<Expr>,
}

pub fn draw(
    files: &Files,
    constants: &Constants,
    layout: &Layout,
    inflector: &Inflector,
) -> Arc<Routes> {
    static DRAWN: LazyLock<Cache<Inputs, Arc<Drawing>>> = LazyLock::new(|| Cache::new(KEPT));
    let ruby_files = files.ruby().map(|(id, _)| &files[id]);
    let shaping = ruby_files
        .filter(|file| file.area == Area::Routes || file.may_hold_inflections())
        .collect_vec();
    let identity = |file: &&File| {
        (
            file.path.clone(),
            file.area,
            Arc::as_ptr(&file.facts).addr(),
        )
    };
    let inputs = (layout.app.clone(), shaping.iter().map(identity).collect());
    let has_same_answer = |question: &Question| {
        let (constant, method) = (&question.constant, question.method.as_deref());
        literal(files, constants, constant, method) == question.answer.as_ref()
    };
    if let Some(drawn) = DRAWN.get(&inputs)
        && drawn.questions.iter().all(has_same_answer)
    {
        return drawn.routes.clone();
    }

    let questions = RefCell::new(Vec::new());
    let literals = |constant: &str, method: Option<&str>| {
        let answer = literal(files, constants, constant, method);
        let mut questions = questions.borrow_mut();
        let is_same =
            |asked: &Question| asked.constant == constant && asked.method.as_deref() == method;
        if !questions.iter().any(is_same) {
            questions.push(Question {
                constant: constant.to_owned(),
                method: method.map(str::to_owned),
                answer: answer.cloned(),
            });
        }
        answer
    };
    let routes = Arc::new(Routes::draw_with(
        &route_files(files, layout),
        inflector,
        &literals,
    ));
    let drawing = Drawing {
        routes: routes.clone(),
        questions: questions.into_inner(),
        _facts: shaping.iter().map(|file| file.facts.clone()).collect(),
    };
    DRAWN.insert(inputs, Arc::new(drawing));
    routes
}

/// The application's own `config/routes.rb` comes first.
fn route_files<'a>(files: &'a Files, layout: &Layout) -> Vec<RouteFile<'a>> {
    let main = format!("{}config/routes.rb", layout.app);
    files
        .ruby()
        .filter(|(id, _)| files[*id].area == Area::Routes)
        .map(|(id, ruby)| RouteFile {
            path: &files[id].path,
            ruby,
        })
        .sorted_by_key(|file| file.path != main)
        .collect()
}

/// The literal that a constant holds, or that its class method returns, as routes files see them.
fn literal<'a>(
    files: &'a Files,
    constants: &Constants,
    constant: &str,
    method: Option<&str>,
) -> Option<&'a Expr> {
    let name = constant.trim_start_matches("::");
    let id = constants
        .by_file_name(&name.replace("::", "/"))
        .filter(|&id| constants.full_name(id) == name)?;
    let code = match method {
        None => constants.value(files, id).map(|(_, _, value)| value)?,
        Some(name) => constants.openings(id).iter().find_map(|&(file, scope)| {
            let role = Role::Method {
                name: name.into(),
                singleton: true,
            };
            let mut bodies = files[file].facts.ruby()?.bodies.iter();
            Some(
                &bodies
                    .find(|body| body.scope == scope && body.role == role)?
                    .block
                    .code,
            )
        })?,
    };
    let code = match code {
        Expr::Call(call) if call.name == "freeze" => call.receiver.as_ref()?,
        other => other,
    };
    let is_literal = matches!(
        code,
        Expr::String(_) | Expr::Symbol(_) | Expr::Regex(_) | Expr::Array(_) | Expr::Hash(_)
    );
    is_literal.then_some(code)
}
