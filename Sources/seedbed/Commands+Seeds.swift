import SeedbedBase
import SeedbedHosting
import SeedbedJSON
import SeedbedSeeding
import SeedbedStore

// The commands that compare seeds with a store, or with other seeds.

func seed(_ arguments: Arguments) throws {
    var request = StoreHost.Reseeding()
    request.isDryRun = try arguments.isOn(.dryRun)
    request.isReset = try arguments.isOn(.reset)
    request.dataset = arguments[.dataset]
    request.reportsEverything = try arguments.wantsEveryChange
    guard try !request.isReset || request.isDryRun || arguments.isOn(.yes) else {
        throw UsageError("a reset discards every edit. Add --yes to go ahead.")
    }
    let operand = try Operand(arguments)
    var settings = StoreHost.Settings()
    settings.seeds = try operand.seedFolder()
    settings.reading = try arguments.readingOptions
    settings.skipsReadOnlyCollections = true
    settings.isForDryRun = request.isDryRun
    settings.remote = try arguments.remoteStoreInPlaceOfFolder(mayBeNew: true)
    // A running replica may own the data folder, and nothing in it is needed.
    let folder: DataFolder =
        try settings.remote == nil ? operand.dataFolder(arguments) : .temporary(environment: arguments.environment)
    defer { folder.removeIfTemporary() }
    let host = try StoreHost(settings, folder: folder)
    defer { host.close() }
    let outcome: StoreHost.Outcome = try host.reseed(request)
    for origin in outcome.reports.compactMap(\.origin) { log(origin) }
    if host.isRemote, request.isReset { log("A reset cannot save a backup of a store in PostgreSQL.") }
    try show(
        outcome, flags: ["dryRun": JSON(request.isDryRun), "reset": JSON(request.isReset)],
        ending: [request.isDryRun ? dryRunEnding : "The store in \(host.place) is up to date."], arguments)
}

/// Ends `diff --exit-code` with status 1, and no message.
struct ReleasesDiffer: Error {}

func diff(_ arguments: Arguments) throws {
    guard arguments.operands.count == 2 else { throw UsageError("name the old seeds and the new ones.") }
    let old: Seeds = try Operand(arguments).seeds(arguments)
    let later = try Operand(arguments, at: 1)
    let readings = EarlierReadings(of: old, nextFile: (try? later.seedFolder())?.onlyFile)
    var new: Seeds = try later.seeds(arguments, continuing: readings)
    new.reportsEverything = try arguments.wantsEveryChange
    let reports: [SeedReport] = try old.changes(to: new, environment: arguments.environment)
    let differs: Bool = reports.contains { !$0.isEmpty }
    try show(StoreHost.Outcome(reports: reports), flags: ["differs": JSON(differs)], ending: [], arguments)
    if differs, try arguments.isOn(.exitCode) { throw ReleasesDiffer() }
}

func pull(_ arguments: Arguments) throws {
    guard arguments.operand != nil else {
        throw UsageError("name the seeds to write into. seedbed init copies the bundled ones.")
    }
    let operand = try Operand(arguments)
    let folder: SeedFolder = try operand.seedFolder()
    let isDryRun: Bool = try arguments.isOn(.dryRun)
    let store: Store
    var dataFolder: DataFolder?
    if let remote = try arguments.remoteStoreInPlaceOfFolder(mayBeNew: false) {
        store = remote
    } else {
        let local: DataFolder = try operand.dataFolder(arguments)
        store = try local.peek(mayWrite: !isDryRun)
        dataFolder = local
    }
    let mayMigrate: Bool = try !isDryRun && !store.read(\.catalog.isInLatestFormat) && (try? dataFolder?.claim()) != nil
    defer { store.close() }
    let pull: Pull = try store.pull(
        into: folder, options: arguments.readingOptions, isDryRun: isDryRun, mayMigrate: mayMigrate,
        reportsEverything: arguments.wantsEveryChange,
        environment: arguments.environment)
    let written: [String] = pull.paths.isEmpty ? ["No file was changed."] : pull.paths.map { "Wrote \($0)" }
    try show(
        StoreHost.Outcome(reports: pull.reports, notes: pull.notes),
        flags: ["dryRun": JSON(isDryRun), "files": JSON(elements: pull.paths.map { JSON($0) })],
        ending: isDryRun ? [dryRunEnding] : written, arguments)
}

private let dryRunEnding = "This was a dry run: nothing has changed."

/// The `flags` are for the JSON form, and the `ending` for the other.
private func show(_ outcome: StoreHost.Outcome, flags: JSON, ending: [String], _ arguments: Arguments) throws {
    for note in outcome.notes { log(note) }
    guard try !arguments.isOn(.json) else { return try output(outcome.json(flags: flags).description) }
    if let backup = outcome.backup { try output("Saved the store as it was to \(backup)") }
    for line in outcome.reports.map(\.description) + ending { try output(line) }
}

extension Arguments {
    fileprivate var wantsEveryChange: Bool { get throws { try isOn(.all) || isOn(.json) } }
}
