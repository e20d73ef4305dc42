import SeedbedBase

/// The kinds of seed file, known by the ends of their names.
enum SeedFormat {
    case json, csv, propertyList

    static let extensions = ".json, .jsonc, .jsonl, .ndjson, .geojson, .csv, .tsv or .plist"

    init?(fileName: String) {
        switch fileName.fileExtension {
        case "json", "jsonc", "jsonl", "ndjson", "geojson": self = .json
        case "csv", "tsv": self = .csv
        case "plist": self = .propertyList
        default: return nil
        }
    }

    /// For a file in a format that people keep data in and Seedbed does not read: what it is, and how to convert it.
    static func advice(forOther fileName: String) -> String? {
        switch fileName.fileExtension {
        case "yaml", "yml": "it is YAML. Convert it to JSON, as with: yq -o json FILE"
        case "toml": "it is TOML. Convert it to JSON, as with: yq -p toml -o json FILE"
        case "xml": "it is XML. Convert it to JSON, or if it is a property list, end its name in .plist."
        case "xlsx", "xlsm", "xls", "ods", "numbers":
            "it is a spreadsheet (\(fileName.fileExtension.uppercased())). Save each sheet as CSV in UTF-8."
        case "txt", "text", "md":
            "it is plain text. For a record to a line, put a heading on the first line and end its name in .csv."
        case "sql": "it is SQL. Make a database of it and serve that, as with: sqlite3 data.sqlite < FILE"
        default: nil
        }
    }
}
