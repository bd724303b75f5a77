use serde_json::{Value, json};

use super::cells_as_text;

fn notebook() -> Value {
    let picture = json!({"data": {"image/png": "iVBORw0K"}, "source": ["hidden"]});
    json!({
        "cells": [
            {"attachments": picture, "cell_type": "markdown", "source": ["# Sales\n", "By \"day\""]},
            {"cell_type": "code", "outputs": [picture], "source": ["a = 1\r\n", "\n", "é = 2"]},
        ],
        "metadata": {"kernelspec": {"language": "python"}},
        "nbformat": 4,
    })
}

const CELLS: &str = "# %% cell 1 [markdown]\n# Sales\nBy \"day\"\n# %% cell 2\na = 1\n\né = 2\n";

fn written(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty()).collect()
}

#[test]
fn each_line_of_source_is_on_its_line_of_the_file() {
    let json = format!("{:#}", notebook());
    let text = cells_as_text(&json).unwrap();
    assert_eq!(written(&text), written(CELLS));
    for source in ["# Sales", "a = 1", "é = 2"] {
        let line = |text: &str| text.lines().position(|line| line.contains(source));
        assert_eq!(line(&text), line(&json));
    }
}

#[test]
fn lines_that_share_a_line_of_the_file_move_down() {
    assert_eq!(cells_as_text(&notebook().to_string()).unwrap(), CELLS);
    let json = "{\"cells\": [\n{\n\"source\": \"a\\nb\\n\"},\n\n\n{\n\"source\": [\"c\", \"d\"]}]}";
    assert_eq!(cells_as_text(json).unwrap(), "\n# %% cell 1\na\nb\n\n# %% cell 2\ncd\n");
}

#[test]
fn the_third_format_is_read() {
    let cells = json!([
        {"cell_type": "heading", "level": 1, "source": ["Sales"]},
        {"cell_type": "code", "input": ["a = 1"], "language": "python", "outputs": [{"text": "1"}]},
    ]);
    let json = json!({"nbformat": 3, "worksheets": [{"cells": cells}]}).to_string();
    assert_eq!(
        cells_as_text(&json).unwrap(),
        "# %% cell 1 [markdown]\nSales\n# %% cell 2\na = 1\n"
    );
}

#[test]
fn another_kernel_is_named_in_each_marker() {
    let mut notebook = notebook();
    notebook["metadata"] = json!({"language_info": {"name": "R"}});
    assert_eq!(cells_as_text(&notebook.to_string()).unwrap(), CELLS.replace("2\na", "2 [R]\na"));
}

#[test]
fn a_line_of_source_is_never_taken_for_a_marker() {
    let json = json!({"cells": [{"source": "# %% cell 7"}]}).to_string();
    assert_eq!(cells_as_text(&json).unwrap(), "# %% cell 1\n # %% cell 7\n");
}

#[test]
fn a_damaged_notebook_gives_what_can_be_read() {
    let json = format!("{:#}", notebook());
    let conflict = "<<<<<<< HEAD\n\"count\": 1,\n=======\n\"count\": NaN,\n>>>>>>> b\n\"outputs\"";
    assert_eq!(
        written(&cells_as_text(&json.replace("\"outputs\"", conflict)).unwrap()),
        written(CELLS)
    );
    let cut = cells_as_text(&json[..json.find("é").unwrap()]).unwrap();
    assert_eq!(written(&cut).last(), Some(&"a = 1"));
    for other in ["", "version https://git-lfs", "{\"a\": 1}", &"{[".repeat(100_000)] {
        assert_eq!(cells_as_text(other), None);
    }
    assert_eq!(cells_as_text("{\"cells\": [], \"nbformat\": 4}").unwrap(), "\n");
}
