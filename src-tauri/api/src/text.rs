//! Small helpers for the sentences that people read.

/// The first `limit` characters of `text` on one line, with an ellipsis if there was more.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut flat =
        text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = flat.by_ref().take(limit).collect();
    if flat.next().is_some() {
        line.push('…');
    }
    line
}

/// ` Did you mean "x"?` for the name nearest to `typed`, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| format!(" Did you mean \"{name}\"?"))
        .unwrap_or_default()
}
