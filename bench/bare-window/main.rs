//! A window with a page of plain text. With any argument it ends at once, which leaves only the
//! loading of the system libraries.

fn main() -> tauri::Result<()> {
    if std::env::args().len() > 1 {
        return Ok(());
    }
    tauri::Builder::default().run(tauri::generate_context!())
}
