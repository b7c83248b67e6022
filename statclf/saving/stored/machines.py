"""How a saved file holds support vector machines.

The names in a file, and the forms of its arrays, must never change.
"""

from statclf.models.svm.estimates import SvmEstimate, SvmMeans, SvmProbabilities, SvmVotes
from statclf.models.svm.scaling import Scaling
from statclf.models.svm.svm_classifier import SvmClassifier
from statclf.models.svm.svm_fit import SvmOneClass, SvmRegression
from statclf.numerics.svm.machine import Kernel, Machine
from statclf.saving.stored.record import StoredRecord, stored, stored_fit

RECORDS: dict[str, StoredRecord] = {
    "svm_classifier": stored_fit(SvmClassifier, "type cost nu epsilon accuracies tot_accuracy"),
    "svm_regression": stored_fit(SvmRegression, "type cost nu epsilon sigma MSE tot_MSE scorrcoeff"),
    "svm_one_class": stored_fit(SvmOneClass, "type cost nu epsilon"),
    "svm_votes": stored(SvmVotes, "count classes machine scaling order"),
    "svm_probabilities": stored(SvmProbabilities, "count classes machine scaling order sigmoids"),
    "svm_means": stored(SvmMeans, "count classes machine scaling response_scaling mean_response"),
    "svm_region": stored(SvmEstimate, "count machine scaling"),
    "svm_machine": stored(Machine, "kernel vectors positions coefs rho class_sizes"),
    "svm_kernel": stored(Kernel, "name gamma degree coef0"),
    "svm_scaling": stored(Scaling, "is_scaled centres spreads"),
}
