//! `man-pages`: writes the help of every visible command as a man page, for packages to install.

use std::path::Path;
use std::{fs, io};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use serde_json::json;
use taskwatch_api::{Error, ErrorCode};

use super::{Cli, CliResult, Output, values};

pub fn man_pages(folder: &Path, output: Output) -> CliResult {
    let folder = values::absolute(folder)?;
    let mut root = Cli::command().disable_help_subcommand(true);
    // Building gives each subcommand its full name and the global options.
    root.build();
    fs::create_dir_all(&folder).and_then(|()| write_pages(&root, &folder)).map_err(|cause| {
        let message = format!("Could not write the man pages to {}: {cause}.", folder.display());
        Error::new(ErrorCode::Storage, message)
    })?;
    let remark = format!("Wrote the man pages to {}.", folder.display());
    output.confirm(&json!({ "folder": folder }), &remark)
}

fn write_pages(command: &Command, folder: &Path) -> io::Result<()> {
    let name = command.get_display_name().unwrap_or(command.get_name());
    fs::write(folder.join(format!("{name}.1")), page(name, command)?)?;
    let mut visible = command.get_subcommands().filter(|it| !it.is_hide_set());
    visible.try_for_each(|it| write_pages(it, folder))
}

/// clap_mangen would run all that follows the options in the help into one section named EXTRA.
/// Here a paragraph that starts with a heading becomes a section, and the others the description.
fn page(name: &str, command: &Command) -> io::Result<String> {
    let after_help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let (mut description, mut sections) = (Roff::new(), Roff::new());
    description.control("SH", ["DESCRIPTION"]).text([roman(format!("{about}."))]);
    for paragraph in after_help.split_terminator("\n\n") {
        match paragraph.split_once(":\n").filter(|(heading, _)| !heading.contains('\n')) {
            Some((heading, rows)) => add_section(&mut sections, heading, rows),
            None => {
                description.control("PP", []).text([roman(paragraph)]);
            }
        }
    }
    if name != "taskwatch" {
        sections.control("SH", ["SEE ALSO"]).text([bold("taskwatch"), roman("(1)")]);
    }

    // clap_mangen's own synopsis leaves out the values that options take.
    let usage = command.clone().render_usage().to_string();
    let usage = usage.trim_start_matches("Usage: ").to_owned();
    let man = Man::new(command.clone().override_usage(usage))
        .title(name.to_uppercase())
        // An empty date needs its quotes, or the source would be read in its place.
        .date("\"\"")
        .source(concat!("Taskwatch ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    description.to_writer(&mut page)?;
    man.render_options_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    sections.to_writer(&mut page)?;

    // Each part starts with the same definitions, which the page needs only once.
    let preamble = Roff::new().render();
    Ok(format!("{preamble}{}", String::from_utf8_lossy(&page).replace(&preamble, "")))
}

/// A row is a term and its meaning with two spaces between them, or else an example.
fn add_section(roff: &mut Roff, heading: &str, rows: &str) {
    roff.control("SH", [heading.to_uppercase().as_str()]);
    for row in rows.lines().map(str::trim) {
        match row.split_once("  ") {
            Some((term, meaning)) => {
                roff.control("TP", []).text([bold(term)]).text([roman(meaning.trim_start())])
            }
            // Filling would break and hyphenate a line that is meant to be copied.
            None => roff.control("nf", []).text([roman(row)]).control("fi", []),
        };
    }
}
