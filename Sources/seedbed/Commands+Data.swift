import SeedbedBase
import SeedbedHosting
import SeedbedSeeding
import SeedbedStore

// The commands that work on a data folder.

func seed(_ arguments: Arguments) throws {
    var request = StoreHost.Reseeding()
    request.isDryRun = try arguments.isOn(.dryRun)
    request.isReset = try arguments.isOn(.reset)
    request.dataset = arguments[.dataset]
    guard try !request.isReset || request.isDryRun || arguments.isOn(.yes) else {
        throw UsageError("a reset discards every edit. Add --yes to go ahead.")
    }
    let operand = try Operand(arguments)
    var settings = StoreHost.Settings()
    settings.seeds = try operand.seedFolder()
    settings.idField = arguments[.id]
    settings.skipsReadOnlyCollections = true
    settings.remote = try arguments.remoteStore(mayBeNew: true)
    // A running replica may own the data folder, and nothing in it is needed.
    let folder: DataFolder =
        try settings.remote == nil ? operand.dataFolder(arguments) : .temporary(environment: arguments.environment)
    defer { folder.removeIfTemporary() }
    let host = try StoreHost(settings, folder: folder)
    defer { host.close() }
    let outcome: StoreHost.Outcome = try host.reseed(request)
    for note in outcome.notes { log(note) }
    if let backup = outcome.backup { try output("Saved the store as it was to \(backup)") }
    if host.isRemote, request.isReset { log("A reset cannot save a backup of a store in PostgreSQL.") }
    for report in outcome.reports { try output("\(report)") }
    try output(
        request.isDryRun
            ? "This was a dry run: nothing has changed." : "The store in \(host.place) is up to date.")
}

func backup(_ arguments: Arguments) throws {
    let path: String = try outputFile(arguments) { Store.catalog(ofFile: $0)?.wasWritable == true }
    let store: Store =
        try arguments.remoteStore(mayBeNew: false)
        ?? DataFolder(path: arguments.required(.data), environment: arguments.environment).peek()
    try store.backUp(to: path)
    try output("Wrote \(path)")
}

func restore(_ arguments: Arguments) throws {
    guard let file = arguments.operand else { throw UsageError("name the backup to restore.") }
    if let store = try arguments.remoteStore(mayBeNew: true) {
        try store.load(Store.prebuilt(at: file, environment: arguments.environment))
        return try output("Restored \(file) into \(store.name)")
    }
    let folder = DataFolder(path: try arguments.required(.data), environment: arguments.environment)
    if let saved = try folder.restore(from: file) { try output("Saved the store as it was to \(saved)") }
    try output("Restored \(file) into \(folder.path)")
}
