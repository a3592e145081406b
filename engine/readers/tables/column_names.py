"""What a column's name says that it holds, in English and a few other languages."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    BASKET = auto()  # the id of things that were taken together
    CASE = auto()  # the id of things that happened in turn
    PERSON = auto()
    KEY = auto()  # an id of nothing in particular
    ITEM = auto()
    ACTIVITY = auto()
    CATEGORY = auto()
    TIME = auto()
    MEASURE = auto()
    RATING = auto()
    SOURCE = auto()
    TARGET = auto()
    SMILES = auto()
    UNKNOWN = auto()


IDS = (Role.BASKET, Role.CASE, Role.PERSON, Role.KEY)
NO_LABELS = (Role.TIME, Role.MEASURE, Role.RATING)
WORDS = {
    Role.BASKET: "order invoice transaction trans txn trx tx tid receipt basket cart ticket bill purchase sale check "
    "playlist recipe prescription document doc graph bestellung bestell auftrag rechnung beleg bon warenkorb commande "
    "facture panier pedido factura transaccion venta compra orden fatura transacao venda ordine fattura scontrino "
    "bestelling factuur transaksi faktur nota siparis fis заказ чек 订单 訂單 注文 伝票 주문",
    Role.CASE: "case process trace session sequence seq sid visit journey incident instance encounter admission fall "
    "vorgang sitzung dossier cas caso sesion sessao zaak сессия 案例 会话",
    Role.PERSON: "user uid customer cust client member patient student visitor shopper buyer account person reviewer "
    "player kunde kunden nutzer benutzer utilisateur cliente usuario utente klant gebruiker pelanggan musteri клиент "
    "пользователь 用户 客户 顧客 고객",
    Role.ITEM: "item product prod sku article stock good description desc movie film book isbn asin song track artist "
    "game course drug ingredient diagnosis symptom artikel produkt ware bezeichnung produit libelle designation "
    "producto articulo descripcion produto descricao prodotto articolo barang produk urun товар 商品 产品 상품",
    Role.ACTIVITY: "activity event action task step page url path screen concept operation aktivitat aktivitaet "
    "ereignis aktion seite activite evenement actividad evento accion pagina atividade attivita activiteit действие "
    "событие 活动 事件",
    Role.CATEGORY: "category genre tag keyword skill topic title brand department aisle status state kategorie "
    "categorie categoria kategori категория",
    Role.TIME: "time timestamp date datetime day ts at when hour start end position eid datum zeit zeitstempel "
    "uhrzeit heure horodatage jour fecha hora data ora tijd tanggal waktu tarih дата время 时间 日期 日付 日時",
    Role.MEASURE: "quantity qty price amount total cost count weight value discount revenue size length duration age "
    "menge anzahl preis betrag quantite prix montant cantidad precio importe quantidade preco valor quantita prezzo "
    "aantal prijs jumlah harga количество цена 数量 价格",
    Role.RATING: "rating score star play bewertung calificacion оценка 评分",
    Role.SOURCE: "source src from sender origin caller von quelle origen",
    Role.TARGET: "target dst dest destination to receiver recipient callee nach ziel destino",
    Role.SMILES: "smile smi",
}
ROLES = {word: role for role, words in WORDS.items() for word in words.split()}
KEYS = ("id", "no", "nr", "num", "number", "nummer", "numero", "key", "index", "row", "unnamed", "номер", "编号", "号")
FILLERS = (*KEYS, "name", "code", "type", "ref", "list", "node", "nom", "nombre", "nama", "kode", "codigo", "de", "n")
DECISIVE = (Role.SMILES, Role.TIME, Role.RATING, Role.MEASURE)  # the date of an order is no order
TOTAL = re.compile(
    r"(grand |sub-?)?totals?( general| général)?:?|sum|summe|gesamt(ergebnis|summe)?|totale|totaal|итого|合计|合計",
    re.IGNORECASE,
)


class Meaning(NamedTuple):
    role: Role
    fit: float  # 1 if the name says just that, and less if it says more


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", bare).casefold())


def _plain_role(word: str) -> Role | None:
    singulars = (word, word.removesuffix("s"), word.removesuffix("ies") + "y")
    return next((ROLES[each] for each in singulars if each in ROLES), None)


def _role(word: str) -> Role | None:
    """Also of two words that are run together, as in invoiceno, orderdate and Bestellnummer."""
    if role := _plain_role(word):
        return role
    for cut in range(2, min(len(word), 20)):
        first, last = _plain_role(word[:cut]), word[cut:]
        if first and last.removeprefix("s") in FILLERS:
            return first
        if (first or word[:cut] in FILLERS) and len(last) > 3 and (role := _plain_role(last)):
            return role
    return None


def meaning_of(name: str) -> Meaning:
    words = _words(name)
    if words == ["case", "concept", "name"]:  # as XES calls the id of a trace
        return Meaning(Role.CASE, 1)
    roles = [_role(word) for word in words if word not in FILLERS]
    known = [role for role in roles if role]
    if not known:
        is_key = name in ("", "#") or any(word in KEYS for word in words[-1:])
        return Meaning(Role.KEY if is_key else Role.UNKNOWN, 0.5 if roles else 1)
    role = next((each for each in DECISIVE if each in known), known[-1])
    if role in IDS and "type" in words:  # the type of an order is no order
        return Meaning(Role.CATEGORY, 0.3)
    return Meaning(role, 1 if set(roles) == {role} else 0.7 if roles[-1] else 0.3)


def are_numbered(names: list[str]) -> bool:
    """Whether the last two or more count up, as Item1, Item2, Item3 do. Bare numbers must start at 0 or 1."""
    parts = [found.groups() for name in names if (found := re.fullmatch(r"(\D*)(\d{1,9})", name))]
    stem = parts[-1][0] if parts else ""
    numbers = [int(number) for each, number in parts if each == stem]
    if len(numbers) < max(2, len(names) // 2) or numbers[0] > 2 - (not stem):
        return False
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))
