//! Files that people hand us or ask us for.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseError;
use serde_json::Value;
use taskwatch_api::limits::{LARGEST_FILE, MOST_VALUES};
use taskwatch_api::{Error, ErrorCode, Json, Result};

/// Reads JSON as editors and shells really save it: with a byte order mark, in UTF-16, with
/// comments or trailing commas. Blocks.
pub fn read_json_file(path: &Path) -> Result<Json> {
    let name = path.display().to_string();
    read_json(File::open(path).map_err(|cause| unreadable(&name, cause))?, &name)
}

/// [`read_json_file`] for any source. `name` is for the error.
pub fn read_json(source: impl Read, name: &str) -> Result<Json> {
    let text = read_text(source, name)?;
    require_few_values(&text, name)?;
    match parse_jsonc(&text) {
        Ok(Some(value)) => Ok(Json::of(&value)),
        Ok(None) => Err(unreadable(name, "it is empty")),
        Err(cause) => Err(unreadable(name, cause)),
    }
}

/// Counts the commas in strings and comments too, of which no real file has as many.
pub fn require_few_values(text: &str, name: &str) -> Result<()> {
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MOST_VALUES {
        return Err(unreadable(name, format!("it is over the limit of {MOST_VALUES} values")));
    }
    Ok(())
}

pub fn parse_jsonc(text: &str) -> Result<Option<Value>, ParseError> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    jsonc_parser::parse_to_serde_value(text, &options)
}

/// Blocks.
pub fn read_text_file(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    read_text(File::open(path).map_err(|cause| unreadable(&name, cause))?, &name)
}

/// Text in UTF-8 or UTF-16, with or without a byte order mark. `name` is for the error. Blocks.
pub fn read_text(source: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .take(LARGEST_FILE + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, cause))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(unreadable(
            name,
            format!("it is over the limit of {} MiB", LARGEST_FILE >> 20),
        ));
    }
    let text = decode(&bytes)
        .ok_or_else(|| unreadable(name, "it is neither UTF-8 nor UTF-16. Save it as UTF-8"))?;
    // A second mark, padding, and the end-of-file character of old Windows tools.
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']).to_owned())
}

fn decode(bytes: &[u8]) -> Option<String> {
    // Such a file starts with an ASCII character, whose zero half gives UTF-16 away even with no mark.
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [0, _, ..] => (UTF_16BE, 0),
        [_, 0, ..] => (UTF_16LE, 0),
        _ => (UTF_8, 0),
    });
    encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).map(Into::into)
}

pub fn unreadable(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("Could not read {name}: {cause}."))
}

pub fn write_json_file(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(|cause| Error::internal(&cause))?;
    write_file(path, format!("{text}\n").as_bytes())
}

/// Once this returns, the whole file would survive a power cut. Until then the old one is
/// untouched. Blocks.
pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if path.exists() && !path.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| std::io::Error::other("its folder does not exist"))?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        Ok(())
    };
    write().map_err(|cause| {
        Error::new(ErrorCode::Storage, format!("Could not write {}: {cause}.", path.display()))
    })
}
