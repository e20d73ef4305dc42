import SeedbedBase
import SeedbedHosting
import SeedbedStore

// The commands that work on a data folder.

func backup(_ arguments: Arguments) throws {
    let destination = try Destination(arguments)
    let path: String = try destination.path { name in
        try outputFile(name, arguments) { Store.catalog(ofFile: $0)?.wasWritable == true }
    }
    let store: Store =
        try arguments.remoteStoreInPlaceOfFolder(mayBeNew: false)
        ?? DataFolder(path: arguments.required(.data), environment: arguments.environment).peek()
    try store.backUp(to: path)
    try destination.finish(fileAt: path)
}

func restore(_ arguments: Arguments) throws {
    guard let file = arguments.operand else { throw UsageError("name the backup to restore.") }
    if let store = try arguments.remoteStoreInPlaceOfFolder(mayBeNew: true) {
        try store.load(Store.prebuilt(at: file, environment: arguments.environment))
        return try output("Restored \(file) into \(store.name)")
    }
    let folder = DataFolder(path: try arguments.required(.data), environment: arguments.environment)
    if let saved = try folder.restore(from: file) { try output("Saved the store as it was to \(saved)") }
    try output("Restored \(file) into \(folder.path)")
}
