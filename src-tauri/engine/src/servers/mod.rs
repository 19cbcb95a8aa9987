//! A server's settings: checking them, keeping their secrets out of the store, and turning them
//! into an address.

mod command_words;
mod env_file;
mod folders;
pub mod import;
mod line;
mod masking;
mod names;
mod options;
mod resolve;
mod sealing;
mod secret_parts;
mod secrets;
mod settings;
mod template;
#[cfg(test)]
mod tests;
mod vault;

pub use command_words::split_command;
pub use folders::Folders;
pub use line::parse_line;
pub use masking::{mask_document, secrets_in_document};
pub use names::free_name;
pub use options::{EarlierSecrets, settle_options};
pub use resolve::{
    resolve, resolve_headers, resolve_oauth, resolve_secret, secrets_in_headers, secrets_of_server,
};
pub use sealing::{Sealing, saved_endpoint, slots_in};
pub use settings::{endpoint_id, http_url, tidy, working_folder};
pub use taskwatch_shared::files::{read_json_file, write_json_file};
pub use template::has_reference;
pub use vault::{GRANT_SLOT, Keyring, Vault};
