"""How the bundled hierarchy classes well-known drugs: python -m benchmarks.hierarchy

The lists are model-written. A drug listed for one class is taken not to be in any other, but for `OVERLAPS`.
"""

import time

from dmner_cli.matching.step import Matcher
from dmner_cli.terminology.hierarchy import open_hierarchy

CLASSES = {
    "D019161": "atorvastatin simvastatin rosuvastatin pravastatin lovastatin fluvastatin pitavastatin "
    "cerivastatin",
    "D000806": "captopril enalapril lisinopril ramipril perindopril quinapril benazepril trandolapril "
    "fosinopril moexipril",
    "D057911": "losartan valsartan candesartan irbesartan telmisartan olmesartan eprosartan azilsartan",
    "D000319": "propranolol metoprolol atenolol bisoprolol carvedilol nebivolol labetalol sotalol esmolol "
    "nadolol timolol",
    "D002121": "amlodipine nifedipine verapamil diltiazem felodipine nimodipine nicardipine isradipine "
    "bepridil",
    "D004232": "furosemide hydrochlorothiazide spironolactone amiloride chlorthalidone bumetanide "
    "indapamide torsemide triamterene eplerenone metolazone acetazolamide mannitol",
    "D000925": "warfarin heparin enoxaparin apixaban rivaroxaban dabigatran fondaparinux argatroban "
    "edoxaban dalteparin bivalirudin acenocoumarol phenprocoumon",
    "D007004": "metformin glipizide glyburide glimepiride pioglitazone sitagliptin empagliflozin "
    "liraglutide semaglutide acarbose tirzepatide gliclazide tolbutamide repaglinide "
    "dapagliflozin linagliptin exenatide rosiglitazone miglitol",
    "D054328": "omeprazole esomeprazole lansoprazole pantoprazole rabeprazole vonoprazan",
    "D000894": "ibuprofen naproxen diclofenac indomethacin celecoxib meloxicam ketorolac aspirin rofecoxib"
    " piroxicam etodolac sulindac nabumetone ketoprofen nimesulide",
    "D000701": "morphine fentanyl oxycodone codeine tramadol methadone buprenorphine hydromorphone "
    "remifentanil hydrocodone meperidine tapentadol nalbuphine",
    "D000928": "fluoxetine sertraline paroxetine citalopram venlafaxine duloxetine amitriptyline bupropion"
    " mirtazapine trazodone phenelzine escitalopram fluvoxamine nortriptyline imipramine "
    "moclobemide vortioxetine agomelatine",
    "D014150": "haloperidol clozapine olanzapine risperidone quetiapine aripiprazole chlorpromazine "
    "ziprasidone lurasidone paliperidone amisulpride fluphenazine cariprazine sulpiride "
    "thioridazine",
    "D000927": "carbamazepine phenytoin lamotrigine levetiracetam topiramate gabapentin phenobarbital "
    "ethosuximide lacosamide oxcarbazepine zonisamide vigabatrin clonazepam perampanel "
    "primidone",
    "D000900": "amoxicillin ciprofloxacin vancomycin gentamicin azithromycin doxycycline ceftriaxone "
    "linezolid meropenem clindamycin rifampin daptomycin levofloxacin cefepime erythromycin "
    "tobramycin colistin aztreonam tigecycline nitrofurantoin chloramphenicol",
    "D000935": "fluconazole nystatin voriconazole caspofungin terbinafine griseofulvin flucytosine "
    "itraconazole posaconazole micafungin clotrimazole",
    "D000998": "acyclovir oseltamivir zidovudine tenofovir ribavirin sofosbuvir efavirenz remdesivir "
    "foscarnet ganciclovir lamivudine ritonavir dolutegravir entecavir nevirapine amantadine",
    "D000970": "cisplatin paclitaxel doxorubicin cyclophosphamide imatinib tamoxifen gemcitabine "
    "vincristine etoposide bortezomib trastuzumab pembrolizumab nivolumab bevacizumab "
    "osimertinib venetoclax carboplatin docetaxel irinotecan fluorouracil bleomycin erlotinib "
    "sorafenib lenalidomide olaparib temozolomide ibrutinib cytarabine",
    "D007166": "cyclosporine tacrolimus azathioprine sirolimus basiliximab fingolimod everolimus "
    "leflunomide belatacept",
    "D006634": "cetirizine loratadine diphenhydramine fexofenadine chlorpheniramine hydroxyzine "
    "promethazine desloratadine",
    "D005938": "dexamethasone prednisone prednisolone methylprednisolone budesonide betamethasone "
    "triamcinolone fluticasone hydrocortisone",
    "D000779": "lidocaine bupivacaine ropivacaine procaine tetracaine benzocaine mepivacaine",
    "": "somatostatin cilastatin pepstatin glucose acetaminophen levothyroxine glyphosate "
    "ticagrelor naloxone caffeine sildenafil allopurinol",
}
OVERLAPS = {
    "D000970": "azathioprine sirolimus dexamethasone prednisone prednisolone methylprednisolone",
    "D007166": "cyclophosphamide gemcitabine dexamethasone prednisone prednisolone methylprednisolone",
}


def main() -> None:
    start = time.process_time()
    hierarchy = open_hierarchy()
    print(f"loaded in {time.process_time() - start:.2f} s of CPU time")
    matcher, found, missed, false, tried = Matcher(types=["Chemical"]), 0, [], [], 0
    for own, drugs in CLASSES.items():
        for drug in drugs.split():
            (record,) = matcher.match_names(drug)
            identifier = "".join(record["entities"][0]["ids"][:1])
            for code in filter(None, CLASSES):
                is_under, line = (
                    hierarchy.within(identifier, [f"MESH:{code}"]),
                    f"{drug}: {hierarchy.name(f'MESH:{code}')}",
                )
                if code == own:
                    found += bool(is_under)
                    missed += [] if is_under else [line]
                elif drug not in OVERLAPS.get(code, "").split():
                    tried += 1
                    false += [line] if is_under else []
    print(f"in their own class: {found} of {found + len(missed)}; missed:", *missed, sep="\n  ")
    print(f"in another class: {len(false)} of {tried} pairs:", *false, sep="\n  ")


if __name__ == "__main__":
    main()
