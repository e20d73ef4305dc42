import Foundation

/// An `Outbox` and its file: a random name for this version of the file, the outbox as it was then, and each step since.
///
/// A step is on the disk before it takes effect. Copies that share the file take turns, and each first reads what the
/// others have written.
struct OutboxFile {
    private struct Head: Codable {
        let format: Int
        let version: UUID
    }

    private static let format: Int = 1

    private(set) var outbox: Outbox = Outbox()
    private let url: URL
    /// The file's first text and its size, as this copy last saw them.
    private var head: Data = Data()
    private var size: Int = 0
    /// How large the file may grow before it is written afresh.
    private var sizeLimit: Int = 0

    /// Each `owner` has a file of their own beside the copy's, so that nobody's changes are sent as another's, or lost.
    init(beside file: URL, owner: RawJSON) throws {
        let name: String = Digest.of(owner.bytes).prefix(8).map { String(format: "%02x", $0) }.joined()
        url = file.appendingPathExtension("\(name)-edits")
        try update { _ in nil }
    }

    /// Saves and applies the step that `decide` gives for the outbox as it is now, if it gives one.
    mutating func update(creatingFile: Bool = false, _ decide: (Outbox) throws -> Outbox.Step?) throws {
        let folder: URL = url.deletingLastPathComponent()
        if creatingFile {
            try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        } else if !FileManager.default.fileExists(atPath: url.path) {
            return forget()
        }
        // The file itself may be replaced, and so cannot hold the lock.
        let lock: Int32 = open(folder.path, O_RDONLY | O_CLOEXEC)
        defer { if lock >= 0 { close(lock) } }
        guard lock >= 0, flock(lock, LOCK_EX) == 0 else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
        try readIfChanged()
        guard let step = try decide(outbox) else { return }
        if size == 0 || size > sizeLimit { try rewrite(syncing: lock) }
        try append(Self.text(of: step))
        outbox.apply(step)
        // The records' text leaves the disk as soon as it is not needed.
        if !outbox.hasChanges, outbox.reports.isEmpty { try? rewrite(syncing: lock) }
    }

    mutating func erase() throws {
        if FileManager.default.fileExists(atPath: url.path) { try FileManager.default.removeItem(at: url) }
        forget()
    }

    /// For when there is no file: there never was one, or it has been erased.
    private mutating func forget() { (outbox, size) = (Outbox(), 0) }

    /// Unlike the copy's own file, one that cannot be read is an error: nothing else has what it holds.
    private mutating func readIfChanged() throws {
        guard FileManager.default.fileExists(atPath: url.path) else { return forget() }
        let handle: FileHandle = try FileHandle(forReadingFrom: url)
        defer { try? handle.close() }
        guard try size == 0 || handle.read(upToCount: head.count) != head || handle.seekToEnd() != size else { return }
        let data: Data = try Data(contentsOf: url)
        let texts: [Data] = data.split(separator: RawJSON.separator)
        let decoder: JSONDecoder = JSONDecoder()
        guard texts.count >= 2, (try? decoder.decode(Head.self, from: texts[0]))?.format == Self.format,
            let saved = try? decoder.decode(Outbox.self, from: texts[1])
        else {
            throw Seedbed.Failure.invalidData(
                "\(url.path) is damaged, or from a later version of the app. Delete it to give up the edits that it holds."
            )
        }
        outbox = saved
        // One that is not whole was cut off by a crash, and so never took effect.
        for case let step? in texts.dropFirst(2).map({ try? decoder.decode(Outbox.Step.self, from: $0) }) {
            outbox.apply(step)
        }
        (head, size, sizeLimit) = (Data(data.prefix(texts[0].count + 1)), data.count, Self.limit(for: texts[1].count))
    }

    private mutating func append(_ text: Data) throws {
        let handle: FileHandle = try FileHandle(forWritingTo: url)
        defer { try? handle.close() }
        do {
            try handle.seekToEnd()
            try handle.write(contentsOf: text)
            try handle.synchronize()
        } catch {
            try? handle.truncate(atOffset: UInt64(size))
            throw error
        }
        size += text.count
    }

    private mutating func rewrite(syncing folder: Int32) throws {
        let newHead: Data = try Self.text(of: Head(format: Self.format, version: UUID()))
        let whole: Data = try newHead + Self.text(of: outbox)
        try whole.write(to: url, options: .atomic)
        fsync(folder)
        (head, size, sizeLimit) = (newHead, whole.count, Self.limit(for: whole.count))
    }

    private static func limit(for size: Int) -> Int { 2 * size + (64 << 10) }

    private static func text(of value: some Encodable) throws -> Data {
        try [RawJSON.separator] + JSONEncoder().encode(value)
    }
}
