//! Files that people hand us or ask us for.

use std::fs::{self, File, Permissions};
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
    Ok(Framing::split(&read_bytes(source, name)?, name)?.1)
}

/// Blocks.
pub fn read_bytes(source: impl Read, name: &str) -> Result<Vec<u8>> {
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
    Ok(bytes)
}

/// All that a file has beside its text, so that other text can be written back in the same way.
#[derive(Clone)]
pub struct Framing {
    encoding: &'static Encoding,
    /// One byte order mark, or several.
    before: String,
    /// Padding, and the end-of-file character of old Windows tools.
    after: String,
}

impl Framing {
    pub fn split(bytes: &[u8], name: &str) -> Result<(Self, String)> {
        // Such a file starts with an ASCII character, whose zero half gives UTF-16 away even with no mark.
        let encoding =
            Encoding::for_bom(bytes).map(|(encoding, _)| encoding).unwrap_or(match bytes {
                [0, _, ..] => UTF_16BE,
                [_, 0, ..] => UTF_16LE,
                _ => UTF_8,
            });
        let whole = encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .ok_or_else(|| unreadable(name, "it is neither UTF-8 nor UTF-16. Save it as UTF-8"))?;
        let (before, rest) =
            whole.split_at(whole.len() - whole.trim_start_matches('\u{feff}').len());
        let (text, after) = rest.split_at(rest.trim_end_matches(['\0', '\u{1a}']).len());
        Ok((Self { encoding, before: before.to_owned(), after: after.to_owned() }, text.to_owned()))
    }

    pub fn around(&self, text: &str) -> Vec<u8> {
        let whole = [&self.before, text, &self.after].concat();
        match self.encoding {
            it if it == UTF_16BE => whole.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            it if it == UTF_16LE => whole.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => whole.into_bytes(),
        }
    }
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
    write_with(path, content, None)
}

/// [`write_file`] for another program's file, which stays as readable to others as it was.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    write_with(path, content, path.metadata().ok().map(|it| it.permissions()))
}

fn write_with(path: &Path, content: &[u8], permissions: Option<Permissions>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if path.exists() && !path.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| std::io::Error::other("its folder does not exist"))?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        permissions.map_or(Ok(()), |it| file.as_file().set_permissions(it))?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        Ok(())
    };
    write().map_err(|cause| unwritable(path, &cause))
}

pub fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("Could not write {}: {cause}.", path.display()))
}
