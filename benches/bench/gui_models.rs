//! Larger GUI models, made from a real one.

use serde_json::{Value, json};

/// One GraphWalker model with ten times the vertices and edges of the first in `graphwalker_json`.
///
/// It is ten copies, in which about one edge in ten leads on to the next copy. So it is one
/// connected graph with the original's degrees, and not ten separate problems.
pub fn ten_times(graphwalker_json: &str) -> String {
    const COPIES: usize = 10;
    let file: Value = serde_json::from_str(graphwalker_json).expect("the model is JSON");
    let model = &file["models"][0];
    let in_copy =
        |id: &Value, copy: usize| json!(id.as_str().map(|id| format!("{id}_{}", copy % COPIES)));
    let copies = |list: &str| -> Vec<Value> {
        let originals = model[list]
            .as_array()
            .expect("the model has vertices and edges");
        let numbered =
            (0..COPIES).flat_map(|copy| originals.iter().enumerate().map(move |it| (copy, it)));
        let copy_of = |(copy, (number, original)): (usize, (usize, &Value))| {
            let mut element = original.clone();
            let onward = usize::from(number % 10 == 0);
            for (key, copy) in [
                ("id", copy),
                ("sourceVertexId", copy),
                ("targetVertexId", copy + onward),
            ] {
                if let Some(id) = element.get_mut(key) {
                    *id = in_copy(id, copy);
                }
            }
            element
        };
        numbered.map(copy_of).collect()
    };
    let model = json!({
        "name": "Ten times",
        "startElementId": in_copy(&model["startElementId"], 0),
        "vertices": copies("vertices"),
        "edges": copies("edges"),
    });
    serde_json::to_string_pretty(&json!({"models": [model]})).expect("a JSON value can be written")
}
