import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Knows which row each record's id stands for. It holds ids as numbers, which take little memory: a whole number is
/// itself, and any other id gets a negative one. As everywhere, `7` and `"7"` are the same id.
final class RecordIDs {
    private struct Entry {
        let id: Int
        let key: Int
        let entity: Int
    }

    /// A record of an entity that has relatives, which may be in two collections.
    private struct Content: Hashable {
        let root: Int
        let id: Int
        let hash: Int
    }

    private let model: Model
    private let roots: [Int]
    /// By root entity.
    private var entries: [[Entry]]
    private var numbers: [ByteKey: Int] = [:]
    private var originals: Set<Content> = []
    private var copies: [Content] = []

    init(_ model: Model) {
        self.model = model
        roots = model.entities.indices.map(model.root)
        entries = roots.map { _ in [] }
    }

    func number(for id: JSON) -> Int {
        let text: ByteSlice = id.utf8
        if text.first != UInt8(ascii: "0"), let number = text.withView({ $0.decimal }) { return number }
        if let known = numbers[ByteKey(text)] { return known }
        let number: Int = -1 - numbers.count
        // That makes a copy, where the text is a slice of its whole record.
        numbers[id.withView(ByteKey.init(id:))] = number
        return number
    }

    /// For a message.
    func text(of number: Int) -> String {
        JSON(numbers.first { $0.value == number }?.key.bytes.text ?? String(number)).brief
    }

    func note(_ id: JSON, entity: Int, key: Int) {
        entries[roots[entity]].append(Entry(id: number(for: id), key: key, entity: entity))
    }

    /// A copy gets no row, and must be equal to a record that is not one.
    func note(_ id: JSON, of body: JSON, entity: Int, isCopy: Bool) {
        let content = Content(root: roots[entity], id: number(for: id), hash: body.hashValue)
        if isCopy { copies.append(content) } else { originals.insert(content) }
    }

    func checkCopies() throws {
        guard let copy = copies.first(where: { !originals.contains($0) }) else { return }
        throw Failure(
            "the record \(text(of: copy.id)) of a subentity of \(model.entities[copy.root].name) is not the same "
                + "in its parent entity's collection. Make the two equal, or choose one collection with --only.")
    }

    /// The rows of an entity and of its subentities, by id. An id that several have has nil.
    func keys(of entity: Int) -> [Int: Int?] {
        let family: [Int] = model.family(of: entity)
        let pairs = entries[roots[entity]].lazy.filter { family.contains($0.entity) }.map { ($0.id, Optional($0.key)) }
        return Dictionary(pairs) { _, _ in nil }
    }
}
